import * as z from "zod";
import { formatAddress } from "../../../channels/address.ts";
import { isPrivate } from "../../access/policy.ts";
import { FILES_PER_MESSAGE } from "../../agent/reply-files.ts";
import { defineTool, type Run } from "../../agent/tool.ts";
import { withoutSilence } from "../../agent/wording.ts";
import type { App, Feature } from "../../app/feature.ts";
import { joined } from "../../base/messages.ts";
import type { FileToSend } from "../../store/outbox.ts";
import { openShell } from "../shell/open.ts";
import { fileToSend } from "./file.ts";
import { say } from "./messages.ts";

type Attach = (path: string, run: Run) => Promise<FileToSend>;

export const send: Feature = {
  shellCommands: [[["send"], () => import("./cli.ts")]],
  open(app) {
    const { sandbox } = app.use(openShell);
    const attach: Attach = async (path, run) => fileToSend(path, await sandbox.readFile(path, run), app.settings);
    return { tools: [sendMessageTool(app, attach)], attach };
  },
};

function sendMessageTool({ settings, people, outbox, agent, models }: App, attach: Attach) {
  const { mask } = settings.secrets;
  const speak = (text: string, run: Run) =>
    agent.budget.meter(run, "speech", (onUsage) => models.speak(text, run.signal, onUsage));
  const destination = (to: string | undefined, { origin }: Run) => people.resolve(to || formatAddress(origin), origin);

  return defineTool({
    name: "send_message",
    summary: "{text, files, voice: true, to} to this or another chat",
    description:
      "Send a message now. Your final answer reaches this chat anyway, so use this only for files, speech or other chats.",
    input: z.object({
      to: z.string().optional().describe("An address such as telegram:1001 or slack:#blog. Default: this chat"),
      text: z.string().default(""),
      files: z.array(z.string()).max(FILES_PER_MESSAGE).optional().describe("Paths of files or images"),
      voice: z.boolean().optional().describe("Speak the text as a voice note"),
    }),
    runs: ["chat", "job"],
    approval({ to, text, files = [] }, run) {
      const { address, audience } = destination(to, run);
      const isOwnChat = address.channel === run.origin.channel && address.chat === run.origin.chat;
      if (isOwnChat || isPrivate(audience) || !run.holdsOutsideText()) return undefined;
      return {
        reason: say.askToSend({ why: run.reach.whyAsk() }),
        action: joined([
          say.lineTo({ address: formatAddress(address) }),
          ...files.map((path) => say.lineFile({ path })),
          text,
        ]),
      };
    },
    async run({ to, text: written, files = [], voice }, run) {
      const text = withoutSilence(written);
      if (written && !text && files.length === 0) return "Nothing was sent, since that word asks for silence.";
      if (!text.trim() && (voice || files.length === 0)) throw new Error("Give some text, or files.");
      const { address } = destination(to, run);
      const attached = await Promise.all(files.map((path) => attach(path, run)));
      if (voice) attached.push({ ...(await speak(mask(text), run)), kind: "voice" });
      const { sessionId } = run;
      outbox.post({
        to: address,
        kind: "message",
        markdown: voice ? "" : text,
        files: attached,
        sessionId,
        outside: run.holdsOutsideText(),
      });
      return `Queued for ${formatAddress(address)}. The owner is told if it cannot be delivered.`;
    },
  });
}
