import type { Manifest } from "./contract.ts";
import { discord } from "./discord/manifest.ts";
import { slack } from "./slack/manifest.ts";
import { telegram } from "./telegram/manifest.ts";

/** Every platform, by its name in settings and addresses. */
export const manifests: Record<string, Manifest> = { telegram, discord, slack };
