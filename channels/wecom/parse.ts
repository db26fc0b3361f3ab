import { type Content, joinContents, mediaContent, textContent, unreadable } from "../content.ts";
import type { Attachment, Inbound } from "../contract.ts";

interface Encrypted {
  url: string;
  aeskey: string;
}

interface Part {
  msgtype: string;
  text?: { content: string };
  /** WeCom gives the words of a voice note, and not its sound. */
  voice?: { content: string };
  image?: Encrypted;
  file?: Encrypted;
  video?: Encrypted;
  mixed?: { msg_item: Part[] };
}

export interface Callback extends Part {
  msgid: string;
  chatid?: string;
  chattype: "single" | "group";
  from: { userid: string };
  /** In seconds. */
  create_time?: number;
  quote?: Part;
}

export type Media = Encrypted & Pick<Attachment, "kind" | "name">;

function contentOf({ msgtype, text, voice, image, file, video, mixed }: Part): Content<Media> {
  if (text || voice) return textContent((text ?? voice)?.content);
  if (image) return mediaContent({ ...image, kind: "image", name: "image.png" });
  if (file) return mediaContent({ ...file, kind: "file", name: "file" });
  if (video) return mediaContent({ ...video, kind: "file", name: "video.mp4" });
  return mixed ? joinContents(mixed.msg_item.map(contentOf), "\n") : unreadable(msgtype);
}

/** WeCom passes on only what is said to the bot. It gives no names, and of a quoted message neither id nor author. */
export function parseCallback(callback: Callback): { inbound: Inbound; media: Media[]; quotedMedia: Media[] } {
  const { msgid, chatid, from, create_time, quote } = callback;
  const direct = callback.chattype === "single";
  const [own, quoted] = [contentOf(callback), quote && contentOf(quote)];
  const inbound: Inbound = {
    id: msgid,
    chat: direct ? from.userid : (chatid ?? from.userid),
    direct,
    addressed: true,
    sender: { id: from.userid, name: from.userid },
    text: (direct ? own.text : own.text.replace(/^\s*@\S+/, "")).trim(),
    sentAtMs: create_time ? create_time * 1000 : Date.now(),
    replyTo: quoted && { id: "", text: quoted.text.trim(), fromBot: false },
  };
  return { inbound, media: own.media, quotedMedia: quoted?.media ?? [] };
}
