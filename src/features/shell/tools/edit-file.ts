import * as z from "zod";
import { defineTool, WORKING_RUNS } from "../../../agent/tool.ts";
import { UserError } from "../../../base/errors.ts";
import { assertText } from "../../../documents/documents.ts";
import type { Sandbox } from "../sandbox.ts";

const LINE_BREAK = /\r\n?|\n/g;

/** `read_file` shows every line break as \n, so any kind matches, and new lines get the kind that the file has. */
function replaceOnce(text: string, oldText: string, newText: string): string {
  const lineBreak = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const sought = text.includes(oldText) && !oldText.startsWith("\n") ? oldText : oldText.replace(LINE_BREAK, lineBreak);
  const start = text.indexOf(sought);
  if (start < 0) throw new UserError("old_text is not in the file. Read the file and copy the text exactly.");
  if (text.includes(sought, start + 1))
    throw new UserError("old_text is in the file more than once. Include more of the text around it.");
  return text.slice(0, start) + newText.replace(LINE_BREAK, lineBreak) + text.slice(start + sought.length);
}

export function editFileTool(sandbox: Sandbox) {
  // One edit at a time: of two that read the same file together, the first would be lost.
  let lastEdit: Promise<unknown> = Promise.resolve();
  return defineTool({
    name: "edit_file",
    description: "Replace old_text, which must occur exactly once in the file, with new_text.",
    input: z.object({ path: z.string(), old_text: z.string().min(1), new_text: z.string() }),
    runs: WORKING_RUNS,
    run({ path, old_text, new_text }, run) {
      const edit = lastEdit.then(async () => {
        const data = await sandbox.readFile(path, run);
        assertText(data, path);
        await sandbox.writeFile(path, replaceOnce(data.toString(), old_text, new_text), run);
        return `Edited ${path}.`;
      });
      lastEdit = edit.catch(() => {});
      return edit;
    },
  });
}
