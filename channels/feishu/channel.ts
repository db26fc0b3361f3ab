import { type Channel, ChannelError, type Host, type OutgoingFile, type Place } from "../contract.ts";
import { ifRefused } from "../http.ts";
import { retrying } from "../retry.ts";
import { holdConnection } from "../socket/connection.ts";
import { FeishuApi, type FeishuSettings } from "./api.ts";
import { cardOf, isPerson, renderFeishu } from "./card.ts";
import { checkFeishu } from "./check.ts";
import { say } from "./messages.ts";
import { receive } from "./receiver.ts";

const MB = 2 ** 20;
const MAX_IMAGE_BYTES = 10 * MB;
const MAX_FILE_BYTES = 30 * MB;

interface Message {
  msg_type: string;
  content: string;
}

/** As opposed to the id of a button press. */
const isMessageId = (id = ""): boolean => id.startsWith("om_");
const pathOf = (messageId: string): string => `im/v1/messages/${encodeURIComponent(messageId)}`;

export function openFeishu(settings: FeishuSettings, host: Host): Channel {
  const api = new FeishuApi(settings);
  /** The reactions that show work, by message. */
  const reactions = new Map<string, Promise<{ reaction_id: string }>>();

  /** Feishu sends one message for each `uuid`, however often it is asked within an hour. */
  async function post(
    { chat, thread }: Place,
    message: Message & { uuid: string },
    signal: AbortSignal,
    replyTo?: string,
  ): Promise<string> {
    const send = async (path: string, fields: object) =>
      (await api.call<{ message_id: string }>("POST", path, signal, { ...message, ...fields })).message_id;
    const toChat = () =>
      send(`im/v1/messages?receive_id_type=${isPerson(chat) ? "open_id" : "chat_id"}`, { receive_id: chat });
    const parent = thread ?? (!isPerson(chat) && isMessageId(replyTo) ? replyTo : undefined);
    if (!parent) return toChat();
    // The message may have been recalled.
    return send(`${pathOf(parent)}/reply`, { reply_in_thread: thread !== undefined }).catch(ifRefused(toChat));
  }

  async function upload({ name, kind, data }: OutgoingFile, signal: AbortSignal): Promise<Message> {
    if (data.length === 0 || data.length > MAX_FILE_BYTES)
      throw new ChannelError("permanent", say.fileSize({ name, bytes: data.length, megabytes: MAX_FILE_BYTES / MB }));
    async function as(type: "image" | "file", fields: Record<string, string>): Promise<Message> {
      const form = new FormData();
      for (const [field, value] of Object.entries(fields)) form.set(field, value);
      form.set(type, new File([data as Buffer<ArrayBuffer>], name));
      return { msg_type: type, content: JSON.stringify(await api.call("POST", `im/v1/${type}s`, signal, form)) };
    }
    const asFile = () => as("file", { file_type: "stream", file_name: name });
    return kind === "image" && data.length <= MAX_IMAGE_BYTES
      ? as("image", { image_type: "message" }).catch(ifRefused(asFile))
      : asFile();
  }

  return {
    listen: (signal) => holdConnection(signal, (connection) => receive(settings, api, host, connection)),
    render: renderFeishu,
    check: (signal) => checkFeishu(api, host, signal),
    // Feishu allows five a second, but each edit counts against a monthly quota.
    gapMs: () => 1500,

    send(place, message, signal) {
      const content = JSON.stringify(cardOf(place, message));
      return post(place, { msg_type: "interactive", content, uuid: message.key }, signal, message.replyTo);
    },

    async edit(place, id, message, signal) {
      await api.call("PATCH", pathOf(id), signal, { content: JSON.stringify(cardOf(place, message)) });
    },

    async remove(_place, id, signal) {
      await api.call("DELETE", pathOf(id), signal);
    },

    sendFile: async (place, file, signal) => post(place, { ...(await upload(file, signal)), uuid: file.key }, signal),
    download: ({ ref }, signal) => api.download(`im/v1/messages/${ref}`, signal),
    threadStart: async ({ id, thread }, signal) => (thread && thread !== id ? api.message(thread, signal) : undefined),

    async showTyping(_place, id, signal) {
      if (!isMessageId(id) || reactions.has(id)) return;
      reactions.set(
        id,
        api.call("POST", `${pathOf(id)}/reactions`, signal, { reaction_type: { emoji_type: "Typing" } }),
      );
      await reactions.get(id);
    },

    async hideTyping(_place, id, signal) {
      const reaction = reactions.get(id);
      reactions.delete(id);
      const path = reaction && `${pathOf(id)}/reactions/${(await reaction).reaction_id}`;
      if (path) await retrying(signal, () => api.call("DELETE", path, signal));
    },
  };
}
