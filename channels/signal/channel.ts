import { Readable } from "node:stream";
import { mimeOf } from "../content.ts";
import { type Channel, ChannelError, type Finding, type Host, type Place } from "../contract.ts";
import { failedCheck } from "../findings.ts";
import { renderStyled } from "./format.ts";
import { say } from "./messages.ts";
import { createListener } from "./receive.ts";
import { call, failureOfSend, type Sent, tcpAddressOf, withPlus } from "./rpc.ts";
import type { SignalSettings } from "./settings.ts";

// Files travel inside the request, as base64, and signal-cli's JSON reader takes 20 million characters by default.
const MAX_FILE_BYTES = 14 * 2 ** 20;

const TCP_FINDING: Finding = { ok: false, text: say.openPort(), fix: say.daemonFix() };

// A group's id is base64.
const isGroup = ({ chat }: Place): boolean => chat.endsWith("=");
const targetOf = (place: Place) => (isGroup(place) ? { groupId: place.chat } : { recipient: [withPlus(place.chat)] });

export function openSignal(settings: SignalSettings, host: Host): Channel {
  async function post(place: Place, content: object, signal: AbortSignal): Promise<string> {
    const sent = await call<Sent>(settings, "send", { ...targetOf(place), ...content }, signal);
    const failure = failureOfSend(sent);
    if (failure) throw failure;
    return String(sent.timestamp);
  }

  return {
    listen: createListener(settings, host),
    render: renderStyled,
    gapMs: () => 1000,

    check: (signal) =>
      call(settings, "listGroups", {}, signal).then(
        () => [
          { ok: true, text: say.answers({ socket: settings.socket }) },
          ...(tcpAddressOf(settings) ? [TCP_FINDING] : []),
        ],
        (error: ChannelError) => failedCheck(error, say.daemonFix()),
      ),

    send(place, { chunk, asPlain, replyTo = "" }, signal) {
      // In a direct chat it is plain what an answer belongs to.
      const [timestamp, quoteAuthor] = isGroup(place) ? replyTo.split("@") : [];
      const quote = quoteAuthor ? { quoteTimestamp: Number(timestamp), quoteAuthor } : {};
      return post(place, { ...(asPlain ? { message: chunk.plain } : JSON.parse(chunk.markup)), ...quote }, signal);
    },

    async sendFile(place, { name, data }, signal) {
      if (data.length === 0 || data.length > MAX_FILE_BYTES)
        throw new ChannelError("permanent", say.fileSize({ name }));
      const uri = `data:${await mimeOf(name)};filename=${encodeURIComponent(name)};base64,${data.toString("base64")}`;
      return post(place, { attachments: [uri] }, signal);
    },

    async download({ ref }, signal) {
      const { data } = await call<{ data: string }>(settings, "getAttachment", { id: ref }, signal);
      return Readable.from([Buffer.from(data, "base64")]);
    },

    async showTyping(place, _replyTo, signal) {
      await call(settings, "sendTyping", targetOf(place), signal);
    },
  };
}
