import type { Settings } from "../../config/settings.ts";
import { choose, enter, tell } from "../../console/dialog.ts";
import { failure } from "../../console/findings.ts";
import { say } from "./messages.ts";
import { findProgram, versionOf } from "./program.ts";

const CHECK_WITHIN_MS = 30_000;

/** Installing takes root, so the command is shown and not run. */
export async function setUpBrowser(settings: Settings): Promise<void> {
  for (let program = settings.config.browser.program; ; ) {
    try {
      const version = await versionOf(findProgram(settings, program), settings, AbortSignal.timeout(CHECK_WITHIN_MS));
      if (program !== settings.config.browser.program) settings.change([[["browser", "program"], program]]);
      return void tell(settings, [{ ok: true, text: say.found({ version }) }]);
    } catch (error) {
      tell(settings, [failure(error, "")]);
    }
    const next = await choose(say.whatNow(), { later: say.later(), again: say.lookAgain(), path: say.givePath() });
    if (next === "later") return;
    program = next === "path" ? await enter(say.path()) : settings.config.browser.program;
  }
}
