import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../config/errors.ts";
import { type Answer, callGateway, linesOf, sendLine } from "../gateway/control.ts";
import type { LocalMessage } from "../gateway/gateway.ts";
import type { ChatEvent } from "../gateway/local.ts";
import { openApp } from "./app.ts";
import type { Cli } from "./cli.ts";
import { requireModel } from "./first-run.ts";
import { AlreadyRunning, type Serving, serve, untilSignalled } from "./serve.ts";

const JOIN_TRIES = 100;
const JOIN_RETRY_MS = 100;

/** The terminal's chat with a gateway. */
export interface Link {
  say(message: LocalMessage): void;
  /** Ends when the gateway goes away. */
  events: AsyncIterable<ChatEvent>;
  /** Whether the gateway runs in this process. */
  isHost: boolean;
  close(): Promise<void>;
}

/** Joins the running gateway, or else runs one in this process. */
export async function openLink(cli: Cli, options: { chatOnly: boolean }): Promise<Link> {
  const settings = cli.settings();
  let serving: Serving | undefined;
  for (let tries = 0; tries < JOIN_TRIES; tries++) {
    const socket = await callGateway(settings.home, "chat");
    if (socket) {
      const close = async (): Promise<void> => {
        socket.destroy();
        // Another `limpet chat` may have joined this one.
        if (options.chatOnly) await serving?.control.drain();
        await serving?.stop();
      };
      return {
        say: (message) => sendLine(socket, message),
        events: eventsOf(linesOf(socket)),
        isHost: !!serving,
        close,
      };
    }
    const app = openApp(settings, "warn");
    try {
      await requireModel(app);
      serving = await serve(app, options);
      void untilSignalled(app).then(serving.stop);
    } catch (error) {
      await app.close();
      // Another process is just starting or ending its gateway.
      if (!(error instanceof AlreadyRunning)) throw error;
      await sleep(JOIN_RETRY_MS);
    }
  }
  throw new UserError("A gateway holds this home, but does not answer. Restart it.");
}

async function* eventsOf(lines: AsyncIterable<ChatEvent | Answer>): AsyncGenerator<ChatEvent> {
  for await (const line of lines) {
    if (!("type" in line)) throw new UserError(line.error);
    yield line;
  }
}
