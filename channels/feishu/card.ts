import { previewOf } from "../content.ts";
import type { Chunk, Outgoing, Place } from "../contract.ts";
import { commonMark } from "../markdown/commonmark.ts";
import { renderChunks } from "../markdown/index.ts";

// A request with a card may have 30 kB. Cards escape by character references.
export const cardMarkdown = commonMark(8000, (mark) => `&#${mark.charCodeAt(0)};`);

export const renderFeishu = (markdown: string): Chunk[] => renderChunks(markdown, cardMarkdown);

/** What comes back when a button is pressed. The event itself tells neither the kind of chat nor the thread. */
export interface ButtonValue {
  command: string;
  direct: boolean;
  thread?: string;
}

/** A direct chat goes by the person's id. */
export const isPerson = (chat: string): boolean => chat.startsWith("ou_");

/** Every text is sent as a card: other messages have no buttons, and can be edited only 20 times. */
export function cardOf({ chat, thread }: Place, { chunk, asPlain, buttons = [] }: Outgoing): object {
  const plainText = (content: string) => ({ tag: "plain_text", content });
  const words = asPlain ? { tag: "div", text: plainText(chunk.plain) } : { tag: "markdown", content: chunk.markup };
  const actions = buttons.map(({ label, command }) => ({
    tag: "button",
    text: plainText(label),
    behaviors: [{ type: "callback", value: { command, direct: isPerson(chat), thread } satisfies ButtonValue }],
  }));
  return {
    schema: "2.0",
    config: { update_multi: true, enable_forward: buttons.length === 0, summary: { content: previewOf(chunk.plain) } },
    body: { elements: [words, ...actions] },
  };
}
