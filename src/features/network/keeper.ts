// The contract between the door and whoever puts a sandbox behind it.

import type { IncomingMessage } from "node:http";
import type { Text } from "../../base/messages.ts";

/** A key that the sandbox knows only by its placeholder. */
export interface Credential {
  name: string;
  value: string;
  /** The owner trusts this host, so the key may go there without TLS if it is a private one. */
  isHostTrusted: boolean;
}

/** One sandbox's policy. A tunnel's `url` has no path, and counts as `https:` unless it leads to port 80. */
export interface Keeper {
  /** What it may reach although it is not public, as `Reach.privateHosts` gives it. */
  privateHosts(): readonly string[];
  /** Throws to refuse, and may first wait for a yes. No name is looked up before, since a look-up can carry data out. */
  admit(url: URL, request?: IncomingMessage): void | Promise<void>;
  /** Whether `admit` must see each request to this host. The door then ends TLS, so the sandbox must trust `authority.ts`. */
  inspects?(url: URL): boolean;
  /** The door reads the traffic of a host that has any in the same way. */
  credentialsFor?(url: URL): Credential[];
  /** Called before each piece that the host sent is passed on. */
  onReceived(url: URL): void;
  /** Why something was refused or failed. Few programs show what a proxy answers. */
  onProblem(url: URL, problem: Text): void;
}

/** It is the same after a restart, and need not be secret: it works only in a sandbox that was given the key. */
export const placeholderOf = (name: string): string => `limpet_${name}_placeholder`;
