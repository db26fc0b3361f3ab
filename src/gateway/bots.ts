import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { manifests } from "../../channels/table.ts";
import { sha256 } from "../base/files.ts";
import { tryLock } from "../base/lock.ts";
import { findHome } from "../config/home.ts";
import type { Settings } from "../config/settings.ts";
import { say } from "./messages.ts";

/** Two gateways on one bot would steal each other's messages, so each holds a lock that all profiles see. Returns its release. */
export function claimBot(settings: Settings, channel: string): () => void {
  const credentials = manifests[channel]?.credentials ?? [];
  const values = credentials.map(({ key }) => settings.config.channels[channel]?.[key]);
  const folder = join(findHome().root, "locks");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const release = tryLock(join(folder, sha256(JSON.stringify([channel, values])).slice(0, 24)));
  if (release) return release;
  const message = say.botInUse();
  throw settings.mistake({ path: ["channels", channel, credentials[0]?.key ?? "token"], message });
}
