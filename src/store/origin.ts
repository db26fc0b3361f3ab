import type { Address } from "../../channels/address.ts";

export type Role = "owner" | "guest";

/** Whose memory and history may be seen: the owners', one guest's, or one untrusted group's. */
export type Audience = "private" | `guest:${string}` | `group:${string}`;

/** On whose behalf a run acts, and where its answer goes. */
export interface Origin extends Address {
  /** The sender's id on the channel. */
  sender: string;
  /** Their name under `people`, else `channel:id`. */
  person: string;
  role: Role;
  audience: Audience;
  direct: boolean;
  /** A guest's further tools, as they were when the turn began. */
  grants?: string[];
}

/** Whoever has a shell in the home is its owner. */
export const TERMINAL_ORIGIN: Origin = {
  channel: "terminal",
  chat: "local",
  sender: "owner",
  person: "owner",
  role: "owner",
  audience: "private",
  direct: true,
};
