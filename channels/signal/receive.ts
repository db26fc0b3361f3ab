import type { Host, Inbound } from "../contract.ts";
import { say } from "./messages.ts";
import { type Notice, parseNotice } from "./parse.ts";
import { refusalOf, request, withPlus } from "./rpc.ts";
import type { SignalSettings } from "./settings.ts";

const DRAIN_MS = 2000;

/**
 * signal-cli hands a message over once, and wants no acknowledgement. In manual mode it fetches from Signal only
 * while someone is subscribed, so the way to lose none is to be subscribed only while messages can be stored.
 */
export function createListener(settings: SignalSettings, host: Host): (signal: AbortSignal) => Promise<void> {
  const unstored: Inbound[] = [];

  function store(): void {
    for (; unstored[0]; unstored.shift()) host.receive(unstored[0]);
  }

  function take(params: { result?: Notice }): void {
    // Only a subscription wraps its messages. Any other copy comes from a daemon that receives by itself.
    if (!params.result) host.warn(say.losesMessages());
    const notice = params.result ?? (params as Notice);
    if (notice.exception) host.warn(say.unreadable({ cause: notice.exception.message }));
    const inbound = parseNotice(notice, notice.account ?? withPlus(settings.account), host.knows);
    if (inbound) unstored.push(inbound);
    store();
  }

  return async (signal) => {
    if (signal.aborted) return;
    store();
    let failure: unknown;
    const { socket, ended } = request(settings, "subscribeReceive", {}, ({ method, params, error }) => {
      try {
        if (error) throw refusalOf(error);
        if (method === "receive") take(Object(params));
        if (method || socket.writableEnded) return;
        socket.setTimeout(0).setKeepAlive(true, 60_000);
        host.connected();
      } catch (problem) {
        failure ??= problem;
        leave();
      }
    });
    // Closing one half ends the subscription, while what is already on its way is still read.
    const leave = (): void => void socket.setTimeout(DRAIN_MS, () => socket.destroy()).end();
    signal.addEventListener("abort", leave);
    const lost = await ended;
    signal.removeEventListener("abort", leave);
    if (!signal.aborted) throw failure ?? lost;
  };
}
