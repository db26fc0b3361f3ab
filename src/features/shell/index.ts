import type { Feature } from "../../app/feature.ts";
import { networkCautions } from "./network/modes.ts";
import { openShell } from "./open.ts";
import { shellSettings } from "./settings.ts";

export const shell: Feature = { settings: shellSettings, cautions: networkCautions, open: openShell };
