import { autocomplete, log } from "@clack/prompts";
import type { App } from "../../app/feature.ts";
import { languageName, languages } from "../../base/languages.ts";
import { toPlain } from "../../base/messages.ts";
import { isTimeZone } from "../../config/schema/values.ts";
import { answerTo, choose, Translating } from "../../console/dialog.ts";
import { harmless, speak, worded } from "../../console/output.ts";
import { say } from "../messages.ts";

const BY_APP = "auto";

/** Setup goes on in the language that is chosen. */
export async function chooseLanguage({ settings }: App): Promise<void> {
  const current = settings.config.language ?? BY_APP;
  const labels = [...new Set([current, BY_APP, ...languages()])].map((name) => [
    name,
    name === BY_APP ? say.languageByApp() : languageName(name),
  ]);
  const question = languages().map((language) => toPlain(say.askLanguage(), { language }));
  const chosen = await choose<string>(question.join(" / "), Object.fromEntries(labels));
  if (chosen !== current) settings.change([[["language"], chosen === BY_APP ? undefined : chosen]]);
  speak(settings.config.language);
}

export async function chooseZone({ settings, extensions }: App): Promise<void> {
  const current = settings.config.timezone;
  const zones = [...new Set([current, "UTC", ...Intl.supportedValuesOf("timeZone")])];
  const optionOf = (value: string) => ({ value, label: value.replaceAll("_", " ") });
  // The list has one name for each zone, and some are old: it has Asia/Calcutta, and not Asia/Kolkata.
  function withTyped(this: { userInput: string }) {
    const typed = this.userInput.trim();
    const isOtherName = typed.includes("/") && isTimeZone(typed) && !zones.includes(typed);
    return [...zones, ...(isOtherName ? [typed] : [])].map(optionOf);
  }
  const validate = (chosen: unknown): string | undefined => (chosen ? undefined : worded(say.noZoneMatches()));
  const zone = await answerTo(
    autocomplete({
      message: worded(say.askZone()),
      options: withTyped,
      maxItems: 6,
      validate,
      output: new Translating(),
    }),
  );
  // Written even if it is this shell's, since a service may see another.
  if (zone !== current || !settings.written(["timezone"])) settings.change([[["timezone"], zone]]);
  for (const each of extensions.all) {
    const note = each.zoneChanged?.(current);
    if (note) log.warn(harmless(note));
  }
}
