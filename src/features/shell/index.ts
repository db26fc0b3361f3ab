import type { Feature } from "../../app/feature.ts";
import { openShell } from "./open.ts";
import { shellSettings } from "./settings.ts";

export const shell: Feature = { settings: shellSettings, open: openShell };
