import { DAY_MS } from "../../src/base/duration.ts";
import { mimeOf } from "../content.ts";
import { type Channel, ChannelError, type Finding, type Host, type Place } from "../contract.ts";
import { failedCheck, networkFix } from "../findings.ts";
import { ifRefused } from "../http.ts";
import { retrying } from "../retry.ts";
import { holdConnection } from "../socket/connection.ts";
import { watchGaps } from "../socket/gaps.ts";
import { Courier } from "./courier.ts";
import { renderMarkers } from "./format.ts";
import { Graph } from "./graph.ts";
import { say } from "./messages.ts";
import { type Change, type Message, parseMessage } from "./parse.ts";
import type { WhatsAppSettings } from "./settings.ts";
import { CALLED_KEY, REACHED_KEY, serveWebhook } from "./webhook.ts";

const MB = 2 ** 20;
const REPEATED_FOR_MS = 7 * DAY_MS;
const MEDIA_TYPES = [
  { type: "image", mimes: /^image\/(png|jpeg)$/, maxBytes: 5 * MB },
  { type: "audio", mimes: /^audio\/(aac|amr|mpeg|mp4|ogg)$/, maxBytes: 16 * MB },
  { type: "video", mimes: /^video\/(mp4|3gpp)$/, maxBytes: 16 * MB },
  {
    type: "document",
    mimes: /^application\/(pdf|msword|vnd\.ms-(excel|powerpoint)|vnd\.openxmlformats-)/,
    maxBytes: 100 * MB,
  },
];

const recipientOf = ({ chat }: Place): string => chat.replace(/^\+/, "");

export function openWhatsApp(settings: WhatsAppSettings, host: Host): Channel {
  const graph = new Graph(settings);
  const courier = new Courier(graph, settings, host);

  /** The ways to name a sender. One who has hidden their number since is still known by it. */
  function idsOf({ from, from_user_id }: Message): string[] {
    const number = from ?? host.state.get(`number ${from_user_id}`);
    return [number, number && `+${number}`, from_user_id].filter((id) => id !== undefined);
  }

  function take(change: Change): void {
    for (const status of change.statuses ?? []) courier.noteStatus(status);
    for (const message of change.messages ?? []) {
      const ids = idsOf(message);
      const sender = ids.find(host.knows) ?? ids[0];
      const inbound = sender && parseMessage(message, sender, change);
      if (inbound) host.receive(inbound);
      if (message.from && message.from_user_id && ids.some(host.knows))
        host.state.set(`number ${message.from_user_id}`, message.from);
      courier.noteWriter(ids);
    }
  }

  /** Resolves to the content of a message that carries the file. */
  async function upload(name: string, data: Buffer, signal: AbortSignal): Promise<object> {
    const mime = await mimeOf(name);
    const type = MEDIA_TYPES.find(({ mimes, maxBytes }) => mimes.test(mime) && data.length <= maxBytes)?.type;
    // Plain text is the only general type that uploads may have. The name tells the phone what the file is.
    const file = new File([data as Buffer<ArrayBuffer>], name, { type: type ? mime : "text/plain" });
    const id = await graph.upload(file, signal);
    return type && type !== "document"
      ? { type, [type]: { id } }
      : { type: "document", document: { id, filename: name } };
  }

  async function check(signal: AbortSignal): Promise<Finding[]> {
    const { display_phone_number, verified_name } = await graph.profile(signal);
    const findings: Finding[] = [{ ok: true, text: say.number({ number: display_phone_number, name: verified_name }) }];
    if (!host.state.get(REACHED_KEY))
      findings.push({
        ok: true,
        text: say.notCalled(),
        fix: say.notCalledFix({ host: settings.host, port: settings.port }),
      });
    else if (!host.state.get(CALLED_KEY))
      findings.push({ ok: true, text: say.noMessageYet(), fix: say.noMessageYetFix() });
    const notSubscribed = say.notSubscribed();
    const problem = await graph.unsubscribedAccount(signal).then(
      (account) => account && notSubscribed,
      ifRefused(({ text }) => say.subscriptionUnknown({ problem: text })),
    );
    // Before the first start it is as expected, and once messages have come only a clear no is a fault.
    const ok = !host.state.get(REACHED_KEY) || (problem !== notSubscribed && Boolean(host.state.get(CALLED_KEY)));
    if (problem) findings.push({ ok, text: problem, fix: say.subscribeFix() });
    const held = host.deliveries.held();
    if (held.length > 0)
      findings.push({
        ok: false,
        text: say.held({
          chats: held.map(({ chat }) => chat).join(", "),
          count: held.reduce((sum, { waiting }) => sum + waiting, 0),
        }),
        fix: say.heldFix(),
      });
    return findings;
  }

  return {
    listen: (signal) =>
      holdConnection(signal, async (connection) => {
        await graph.profile(connection.signal);
        await serveWebhook(settings, host, take, connection);
        host.connected();
        watchGaps(host, connection.signal, { keptMs: REPEATED_FOR_MS });
        await retrying(connection.signal, () => graph.subscribe(connection.signal)).catch(
          ifRefused(({ text }) => {
            if (!host.state.get(CALLED_KEY)) host.warn(say.couldNotSubscribe({ problem: text }));
          }),
        );
      }),
    render: renderMarkers,
    check: (signal) => check(signal).catch((error) => failedCheck(error, networkFix("whatsapp"))),
    gapMs: () => 6000,
    confirmsLater: true,
    quotesById: true,

    async send(place, { chunk, asPlain, key }, signal) {
      // A preview would fetch a URL that the model wrote.
      const content = { type: "text", text: { body: asPlain ? chunk.plain : chunk.markup, preview_url: false } };
      return courier.send({ key, to: recipientOf(place), content: () => content, text: chunk.plain }, signal);
    },

    async sendFile(place, { name, data, key }, signal) {
      if (data.length > 100 * MB) throw new ChannelError("permanent", say.fileTooLarge({ name }));
      return courier.send({ key, to: recipientOf(place), content: () => upload(name, data, signal) }, signal);
    },

    download: ({ ref }, signal) => graph.download(ref, signal),

    async showTyping(_place, message_id, signal) {
      await graph.post({ status: "read", message_id, typing_indicator: { type: "text" } }, signal);
    },
  };
}
