import type { Command } from "commander";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import type { Status } from "../../app/status.ts";
import { messageOf, UsageError, UserError } from "../../base/errors.ts";
import { joined } from "../../base/messages.ts";
import { examples, print, speak, warn, worded } from "../../console/output.ts";
import { askWhatIsMissing, hasTerminal } from "../first-run.ts";
import { say } from "../messages.ts";
import type { TerminalChat } from "../terminal/chat.ts";
import { type Link, openLink } from "../terminal/link.ts";
import { askOnce, eachLine } from "../terminal/plain.ts";
import { runGateway } from "./gateway.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("chat")
    .description("talk in the terminal, joining the gateway if one is running")
    .option("-q, --query <text>", "print one answer and exit")
    .addHelpText("after", examples("chat", 'chat -q "What is in my working folder?"', "chat < one-message-a-line.txt"))
    .action(async ({ query }: { query?: string }) => {
      if (query?.trim() === "") throw new UsageError(say.emptyQuery());
      if (query !== undefined) return withLink(cli, (link) => askOnce(link, query));
      if (!hasTerminal()) return withLink(cli, (link) => eachLine((line) => askOnce(link, line), link.ended));
      await askWhatIsMissing(cli, { chatOnly: true });
      await talk(cli, { chatOnly: true });
    });
}

/** `limpet` with no command. */
export async function runWithChat(cli: Cli): Promise<void> {
  if (hasTerminal()) {
    await askWhatIsMissing(cli, { chatOnly: false });
    return talk(cli, { chatOnly: false });
  }
  // The chat is open only while a line is answered, so that what is sent to the terminal waits for a reader.
  const ask = (line: string): Promise<void> =>
    withLink(cli, (link) => askOnce(link, line)).catch((error: unknown) => console.error(messageOf(error)));
  await runGateway(cli, { onRunning: (signalled) => void eachLine(ask, signalled) });
}

async function withLink(cli: Cli, work: (link: Link) => Promise<void>): Promise<void> {
  const link = await openLink(cli, { chatOnly: true });
  await work(link).finally(link.close);
}

export async function talk(cli: Cli, { chatOnly }: { chatOnly: boolean }): Promise<void> {
  const { TerminalChat } = await import("../terminal/chat.ts");
  let chat: TerminalChat | undefined;
  const link = await openLink(cli, { chatOnly, echoLog: (line) => (chat ? chat.warn(line) : console.error(line)) });
  speak(link.settings.config.language);
  try {
    const status = await askGateway<Status>(cli.home, "status");
    const channels = status?.channels.map(({ name }) => name) ?? [];
    const places = joined([say.thisTerminal(), ...channels], ", ");
    print(`\n${worded(say.banner({ model: status?.model ?? "", places, isHost: link.isHost }))}\n`);
    if (status?.chatOnly && !chatOnly) warn(say.joinedChatOnly());
    chat = new TerminalChat(link);
    const hasLeft = await chat.run();
    if (!hasLeft && !link.isHost) throw new UserError(say.gatewayStopped());
  } finally {
    await link.close();
  }
}
