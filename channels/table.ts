import type { Manifest } from "./contract.ts";

/** Every platform, by its name in settings and addresses. */
export const manifests: Record<string, Manifest> = {};
