import type { Feature } from "../../app/feature.ts";
import { openBrowser } from "./open.ts";
import { browserSettings } from "./settings.ts";

export const browser: Feature = { settings: browserSettings, open: openBrowser };
