import { may } from "../access/policy.ts";
import { unlessAborted } from "../base/abort.ts";
import { textOf, UserError } from "../base/errors.ts";
import { toMarkdown } from "../base/messages.ts";
import { literal } from "../base/text.ts";
import type { Enclosure } from "../store/outbox.ts";
import type { Extensions } from "./extensions.ts";
import { say } from "./messages.ts";
import type { ActiveRun, Words } from "./run.ts";
import { fileMarks } from "./wording.ts";

export const FILES_PER_MESSAGE = 10;
const SENDER = "send_message";

/** Attaches the files that a reply names, with the rights and the hooks of `send_message`. */
export async function withFiles(reply: string, run: ActiveRun, extensions: Extensions): Promise<Words> {
  const marks = fileMarks(reply);
  const sender = marks.length > 0 && extensions.tools().find(({ name }) => name === SENDER);
  const enclose = extensions.all.find((each) => each.enclose)?.enclose;
  if (!sender || !enclose || !may.callTool(sender, run.kind, run.origin)) return { text: reply, files: [] };

  const files = new Map<string, Enclosure>();
  const attach = async (path: string): Promise<void> => {
    if (files.size === FILES_PER_MESSAGE) throw new UserError(say.tooManyFiles({ most: FILES_PER_MESSAGE }));
    const event = { ...run.hookContext, tool: SENDER, arguments: { files: [path] } };
    const blocked = await extensions.fireHook("before_tool_call", event);
    if (blocked !== undefined) throw new UserError(say.fileBlocked({ reason: blocked }));
    files.set(path, await enclose(path, run));
  };
  let text = "";
  let from = 0;
  for (const { index, mark, label, path } of marks) {
    text += reply.slice(from, index) + label;
    from = index + mark.length;
    try {
      if (!files.has(path)) await unlessAborted(attach(path), run.signal);
    } catch (error) {
      run.signal.throwIfAborted();
      text += `${label && " "}${toMarkdown(say.notAttached({ problem: textOf(error) }))}`;
    }
  }
  const names = [...files.values()].map(({ name }) => literal(name));
  return { text: (text + reply.slice(from)).trim() || names.join(", "), files: [...files.values()] };
}
