import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, callGateway, linesOf, sendLine } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { AlreadyRunning, type Serving, serve, untilSignalled } from "../../app/serve.ts";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../config/settings.ts";
import type { LocalMessage } from "../../gateway/gateway.ts";
import type { ChatEvent } from "../../gateway/local.ts";
import { requireModel } from "../first-run.ts";
import { say } from "../messages.ts";

const JOIN_TRIES = 100;
const JOIN_RETRY_MS = 100;

/** The terminal's chat with a gateway. */
export interface Link {
  settings: Settings;
  say(message: LocalMessage): void;
  /** Ends when the gateway goes away. */
  events: AsyncGenerator<ChatEvent>;
  /** Resolves then too. */
  ended: Promise<unknown>;
  /** Whether the gateway runs in this process. */
  isHost: boolean;
  close(): Promise<void>;
}

interface LinkOptions {
  chatOnly: boolean;
  /** Takes the warnings of a gateway in this process, in place of standard error. */
  echoLog?(line: string): void;
}

/** Joins the running gateway, or else runs one in this process. */
export async function openLink(cli: Cli, options: LinkOptions): Promise<Link> {
  const settings = cli.settings();
  let serving: Serving | undefined;
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> | undefined => (stopping ??= serving?.stop());
  for (let tries = 0; tries < JOIN_TRIES; tries++) {
    const socket = await callGateway(settings.home, "chat");
    if (socket) {
      const close = async (): Promise<void> => {
        socket.destroy();
        // Another `limpet chat` may have joined this one.
        if (options.chatOnly) await serving?.control.drain();
        await stop();
      };
      return {
        settings,
        say: (message) => sendLine(socket, message),
        events: eventsOf(linesOf(socket)),
        ended: new Promise((resolve) => socket.once("close", resolve)),
        isHost: !!serving,
        close,
      };
    }
    const app = cli.openApp(settings, { from: "warn", to: options.echoLog });
    try {
      await requireModel(app);
      serving = await serve(app, options);
      void untilSignalled(app).then(stop);
    } catch (error) {
      await app.close();
      // Another process is just starting or ending its gateway.
      if (!(error instanceof AlreadyRunning)) throw error;
      await sleep(JOIN_RETRY_MS);
    }
  }
  throw new UserError(say.gatewaySilent());
}

async function* eventsOf(lines: AsyncIterable<ChatEvent | Answer>): AsyncGenerator<ChatEvent> {
  for await (const line of lines) {
    if (!("type" in line)) throw new UserError(line.error ?? "");
    yield line;
  }
}
