import type { Settings } from "../../config/settings.ts";
import { agrees } from "../../console/dialog.ts";
import { say } from "./messages.ts";
import { needsConsent } from "./search/search.ts";

export async function offerSearch(settings: Settings): Promise<void> {
  if (needsConsent(settings)) settings.change([[["web", "keyless"], await agrees(say.mayUseKeyless())]]);
}
