import { plainDialect, renderChunks } from "../../channels/markdown/index.ts";
import type { Outcome } from "../agent/run.ts";
import { withoutSilence } from "../agent/wording.ts";
import { textOf } from "../base/errors.ts";
import { toMarkdown } from "../base/messages.ts";
import type { Origin } from "../store/origin.ts";
import type { Core } from "./core.ts";
import { say } from "./messages.ts";

/** OpenAI speaks at most 4,096 characters. */
const SPOKEN = { ...plainDialect, limit: 4000 };

/** The answer with a voice note of its beginning. If that cannot be made, the text goes alone, and says why. */
export async function spokenToo(
  { agent, models, settings, people }: Core,
  { text, files = [] }: Outcome,
  origin: Origin,
  signal: AbortSignal,
): Promise<Pick<Outcome, "text" | "files">> {
  const words = renderChunks(settings.secrets.mask(withoutSilence(text)), SPOKEN)[0]?.plain;
  if (!words?.trim()) return { text, files };
  try {
    const note = await agent.budget.meter({ origin }, "speech", (onUsage) => models.speak(words, signal, onUsage));
    return { text, files: [{ ...note, kind: "voice" }, ...files] };
  } catch (error) {
    const why = toMarkdown(say.notSpoken({ problem: textOf(error) }), people.readers.at(origin));
    return { text: signal.aborted ? text : `${text}\n\n${why}`, files };
  }
}
