import { may } from "../access/policy.ts";
import { unlessAborted } from "../base/abort.ts";
import { messageOf, textOf, UserError } from "../base/errors.ts";
import { toMarkdown } from "../base/messages.ts";
import { literal } from "../base/text.ts";
import type { CallOutcome } from "../store/entries.ts";
import type { FileToSend } from "../store/outbox.ts";
import { outcomeOf } from "./calls.ts";
import { say } from "./messages.ts";
import type { ActiveRun, Services, Words } from "./run.ts";
import { fileMarks } from "./wording.ts";

export const FILES_PER_MESSAGE = 10;
const SENDER = "send_message";

/** Attaches the files that a reply names, with the rights and the hooks of `send_message`. */
export async function withFiles(
  reply: string,
  run: ActiveRun,
  { extensions, store, people }: Services,
): Promise<Words> {
  const marks = fileMarks(reply);
  const sender = marks.length > 0 && extensions.tools().find(({ name }) => name === SENDER);
  const read = extensions.all.find((each) => each.attach)?.attach;
  if (!sender || !read || !may.callTool(sender, run.kind, run.origin)) return { text: reply, files: [] };

  const files = new Map<string, FileToSend>();
  const attach = async (path: string): Promise<void> => {
    if (files.size === FILES_PER_MESSAGE) throw new UserError(say.tooManyFiles({ most: FILES_PER_MESSAGE }));
    const { asker, sessionId } = run;
    const event = { sessionId, ...asker, tool: SENDER, arguments: { files: [path] } };
    const startedMs = performance.now();
    const end = (outcome: CallOutcome, result = ""): void => {
      store.db.withoutSync(() =>
        store.sessions.append(sessionId, { type: "attached", tool: SENDER, path, asker, outcome }),
      );
      const durationMs = Math.round(performance.now() - startedMs);
      void extensions.fireHook("after_tool_call", { ...event, outcome, result, failed: outcome !== "ok", durationMs });
    };
    const blocked = await extensions.fireHook("before_tool_call", event);
    try {
      if (blocked !== undefined) throw new UserError(say.fileBlocked({ reason: blocked }));
      files.set(path, await read(path, run));
    } catch (error) {
      end(blocked === undefined ? outcomeOf(error) : "blocked", messageOf(error));
      throw error;
    }
    end("ok");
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
      text += `${label && " "}${toMarkdown(say.notAttached({ problem: textOf(error) }), people.readers.at(run.origin))}`;
    }
  }
  const names = [...files.values()].map(({ name }) => literal(name));
  return { text: (text + reply.slice(from)).trim() || names.join(", "), files: [...files.values()] };
}
