import { SocketModeReceiver } from "@slack/bolt";
import { isProxySet, proxyFor } from "../../src/base/proxy.ts";
import { ChannelError, type Host } from "../contract.ts";
import type { Connection } from "../socket/connection.ts";
import { classify, clientOptions, quietLogger, type SlackSettings } from "./api.ts";
import { say } from "./messages.ts";
import type { Envelope } from "./receiver.ts";

const CONNECT_MS = 45_000;
const CLOSE_MS = 1000;
const SILENCE_MS = 30_000;

/** The library's own dispatcher knows no proxy. It also cuts a socket whose peer is silent, which this one must too. */
async function proxyDispatcher(signal: AbortSignal) {
  const { connectTo, dispatcherOver } = await import("../../src/base/tunnel.ts");
  signal.throwIfAborted();
  return dispatcherOver(async (target) => {
    const socket = await connectTo(target, proxyFor(target), signal);
    signal.addEventListener("abort", () => setTimeout(() => socket.destroy(), CLOSE_MS).unref());
    return socket;
  });
}

/** Slack asks for a new socket every few hours, which is no fault. */
export class Renewal extends Error {}

/**
 * Resolves once Slack has said hello. There is no Bolt `App`, which would acknowledge events before they are stored,
 * and no reconnecting by the library, whose failures cannot be caught.
 */
export async function openSocket(
  settings: SlackSettings,
  host: Host,
  { signal, fail }: Connection,
  accept: (envelope: Envelope) => void,
): Promise<void> {
  const { client } = new SocketModeReceiver({
    appToken: settings.app_token,
    dispatcher: isProxySet() ? await proxyDispatcher(signal) : undefined,
    autoReconnectEnabled: false,
    clientPingTimeout: SILENCE_MS,
    logger: quietLogger(host.log),
    installerOptions: { clientOptions: clientOptions(settings, signal) },
  });
  const lost = () => fail(new ChannelError("transient", say.lost()));
  client.on("disconnected", lost);
  // The library does not pass on the reason. Quotes within a message's text are escaped, so only Slack can write this.
  client.on("ws_message", (frame: unknown) => {
    if (/"reason":\s*"(refresh_requested|warning)"/.test(String(frame))) fail(new Renewal());
  });
  client.on("slack_event", (envelope: Envelope) => {
    try {
      accept(envelope);
    } catch (err) {
      host.log.warn({ err }, "Could not read an event from Slack");
    }
  });
  signal.addEventListener("abort", () => void client.disconnect());
  const deadline = setTimeout(lost, CONNECT_MS).unref();
  await client
    .start()
    .catch((error) => Promise.reject(classify(error, "app_token")))
    .finally(() => clearTimeout(deadline));
}
