import { pause, withDeadline } from "../../../base/abort.ts";
import { textOf, UserError } from "../../../base/errors.ts";
import { TERMINAL_ORIGIN } from "../../../store/origin.ts";
import { type MemoryFile, TARGETS } from "../../memory/files.ts";
import { countChars, Page } from "../../memory/page.ts";
import { keyOf } from "../keys.ts";
import { say } from "../messages.ts";
import type { OldHome } from "../old-home.ts";
import type { Plan, Progress } from "./plan.ts";
import summarise from "./summarise.md";

const SUMMARY_MS = 60_000;
const LEAST_SUMMARY_CHARS = 200;

export function planMemory(plan: Plan, { texts, notes }: OldHome): void {
  const { memory, settings, store } = plan.app;
  for (const target of TARGETS) {
    const file = { ...memory.files.of("private", target), limitChars: plan.config.memory[`${target}_char_limit`] };
    const original = texts[target === "user" ? "USER.md" : "MEMORY.md"] ?? "";
    const key = keyOf(file.source, original);
    if (new Page(original).entries.length === 0 || plan.isDone(key)) continue;
    const detail = merge(memory.files.onDisk(file), original, file.limitChars).isWhole
      ? say.characters({ count: countChars(original) })
      : say.summarised({ most: file.limitChars });
    const apply = (progress: Progress) => importMemory(plan, file, settings.secrets.mask(original), key, progress);
    plan.add({ what: file.source, detail, key, apply });
  }

  const fresh = notes.filter(({ source, text }) => text.trim() && !plan.isDone(keyOf(source, text)));
  if (fresh.length === 0) return;
  plan.add({
    what: say.notes({ count: fresh.length }),
    detail: say.toArchive(),
    async apply({ signal }) {
      for (const note of fresh) {
        store.db.withoutSync(() => {
          memory.archive({ audience: "private", ...note });
          plan.markDone(keyOf(note.source, note.text));
        });
        await pause(1, signal);
      }
    },
  });
}

async function importMemory(
  plan: Plan,
  file: MemoryFile,
  original: string,
  key: string,
  progress: Progress,
): Promise<void> {
  const { memory, store } = plan.app;
  const current = memory.files.read(file);
  const fits = merge(current, original, file.limitChars).isWhole;
  const text = fits ? original : await summaryOf(plan, file, original, file.limitChars - countChars(current), progress);
  // Together, so that a run that is stopped while a model summarises has archived nothing.
  store.db.transaction(() => {
    plan.markDone(key);
    if (!fits) memory.archive({ audience: "private", source: `${file.source} from ${plan.title}`, text: original });
    const before = memory.files.read(file);
    const after = merge(before, text, file.limitChars).text;
    if (after === before) return;
    const summary = say.imported({ name: file.source, title: plan.title });
    store.journey.record({
      audience: "private",
      kind: "memory",
      subject: file.source,
      summary,
      edits: [{ path: file.path, before, after }],
    });
    memory.files.write(file, after);
  });
}

/** The original itself if no model can shorten it. */
async function summaryOf(plan: Plan, file: MemoryFile, original: string, room: number, progress: Progress) {
  if (room < LEAST_SUMMARY_CHARS) return original;
  const request = summarise.replace("{file}", file.source).replace("{limit}", String(room));
  const ask = (signal: AbortSignal): Promise<string> =>
    plan.app.agent.ask(`${request}\n${original}`, {
      origin: TERMINAL_ORIGIN,
      signal,
      choice: { task: "compression" },
    });
  try {
    const summary = await withDeadline(progress.signal, SUMMARY_MS, () => new UserError(say.summaryOverdue()), ask);
    if (new Page(summary).entries.some(({ markdown }) => countChars(markdown) < room)) return summary;
    progress.report(say.summaryTooLong());
  } catch (error) {
    progress.report(say.noSummary({ cause: textOf(error) }));
  }
  return original;
}

/** Adds what is new and has room, under its heading. Nothing that Limpet has is moved out. */
function merge(current: string, addition: string, limitChars: number): { text: string; isWhole: boolean } {
  const whole = `${addition.trim()}\n`;
  if (!current.trim() && countChars(whole) <= limitChars) return { text: whole, isWhole: true };
  let [text, heading, isWhole] = [current, "", true];
  for (const block of new Page(addition).blocks) {
    const { kind, markdown } = block;
    if (kind === "heading") heading = markdown;
    const page = new Page(text);
    if (kind !== "entry" || page.twins({ markdown, heading: block.heading || undefined }).length > 0) continue;
    if (heading) page.append(heading);
    page.append(markdown);
    if (countChars(page.text) > limitChars) isWhole = false;
    else [text, heading] = [page.text, ""];
  }
  return { text, isWhole };
}
