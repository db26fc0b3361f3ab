// The attachments and long results that Limpet put in a working folder. The log says whose each is.

import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Logger } from "pino";
import { workingFolderOf } from "../../access/audiences.ts";
import { isPrivate } from "../../access/policy.ts";
import { messageOf } from "../../base/errors.ts";
import type { Home } from "../../config/home.ts";
import type { Session } from "../../store/sessions.ts";
import type { Store } from "../../store/store.ts";

const ATTACHMENT = /(?<=\[Attached: )(groups\/)?inbox\/\d[^\s/,]*(?=, \d+ bytes, saved)/g;
const LONG_TEXT = /(?:groups\/)?\.saved\/[a-z]+-(?<sessionId>[\w-]+)-\d+\.txt/g;
/** Up to format 5, all untrusted groups shared these, inside the private working folder. */
const OLD_FOLDERS = ["groups/inbox", "groups/.saved"];
const HANDED_OUT = "files.handedOut";

/** The sessions whose long texts are named in `text`. */
export const sessionsThatSaved = (text: string): string[] =>
  [...text.matchAll(LONG_TEXT)].flatMap(({ groups }) => groups?.sessionId ?? []);

/** Any text can quote a path, but the message that brought an attachment is the first to name it. */
function sessionThatSaved({ db, sessions }: Store, path: string): Session | undefined {
  const sql = "SELECT sessionId FROM log WHERE type = 'user' AND instr(body, ?) ORDER BY id LIMIT 1";
  const [named] = sessionsThatSaved(path);
  return sessions.get(named ?? db.get<{ sessionId: string }>(sql, `[Attached: ${path},`)?.sessionId ?? null);
}

/** From the working folder of the session's audience. */
export function filesSavedBy(store: Store, sessionId: string): string[] {
  const sql = "SELECT body ->> 'text' AS text FROM log WHERE sessionId = ? AND type IN ('user', 'result')";
  const named = store.db
    .all<{ text: string }>(sql, sessionId)
    .flatMap(({ text }) => [ATTACHMENT, LONG_TEXT].flatMap((pattern) => text.match(pattern) ?? []));
  return [...new Set(named)].filter((path) => sessionThatSaved(store, path)?.id === sessionId);
}

/** A command could have made any part of its path a link. */
export const isPlainFolder = (workingFolder: string, path: string): boolean =>
  existsSync(join(workingFolder, path)) &&
  realpathSync(join(workingFolder, path)) === join(realpathSync(workingFolder), path);

/** Gives each group what an older home kept for it, under the path that its sessions know. The rest stays private. */
export function handOutGroupFiles(home: Home, store: Store, log: Logger): void {
  if (store.state.get(HANDED_OUT)) return;
  try {
    for (const folder of OLD_FOLDERS.filter((folder) => isPlainFolder(home.files, folder)))
      for (const entry of readdirSync(join(home.files, folder), { withFileTypes: true })) {
        const path = `${folder}/${entry.name}`;
        const audience = entry.isFile() && sessionThatSaved(store, path)?.audience;
        if (!audience || isPrivate(audience)) continue;
        const target = join(workingFolderOf(home, audience), path);
        mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
        renameSync(join(home.files, path), target);
      }
  } catch (error) {
    log.warn(`Some files of groups stay in workspace/files/groups: ${messageOf(error)}`);
  }
  // Only once: from now on a group's commands could lay links where the files would go.
  store.state.set(HANDED_OUT, "yes");
}
