import type { Feature } from "../../app/feature.ts";

/** The one door to the network. It adds nothing by itself: features with a sandbox call `openDoor` in `door.ts`. */
export const network: Feature = {};
