// The import of format 5 installed every skill where guests can read it, though one may hold private facts.

import { join, relative } from "node:path";
import type { App } from "../../app/feature.ts";
import { editsBetween, readFiles } from "../skills/files.ts";
import { openSkills } from "../skills/open.ts";
import { pinEdits, readPin } from "../skills/pins.ts";
import { SKILL } from "../skills/versions.ts";
import { keyOf } from "./keys.ts";
import { say } from "./messages.ts";

const DONE = "imported skills are private";
/** Later formats store a summary with its key, and not as plain text. */
const INSTALLED_THEN =
  "SELECT DISTINCT subject FROM changes WHERE kind = ? AND summary = 'Installed the skill ' || subject";

/** Moves them among the owner's own. It does so once, so that an undo holds. */
export function hideEarlierSkills(app: App): void {
  const { store, settings, outbox } = app;
  const { home } = settings;
  if (store.state.get(DONE) !== undefined) return;
  const { loader } = app.use(openSkills).skills;
  for (const { subject: name } of store.db.all<{ subject: string }>(INSTALLED_THEN, SKILL)) {
    const folder = loader.folderOf(name, "installed");
    if (!folder || store.state.get(keyOf(name, readPin(home, name)?.sha256)) === undefined) continue;
    const files = readFiles(folder);
    const copy = loader.folderOf(name, "workspace") ? {} : files;
    const edits = [
      ...editsBetween(relative(home.root, join(home.ownSkills, name)), {}, copy),
      ...editsBetween(relative(home.root, folder), files, {}),
      ...pinEdits(home, name),
    ];
    const summary = say.madePrivate({ name });
    const { id } = store.journey.apply({ audience: "private", kind: SKILL, subject: name, summary, edits });
    outbox.notifyOwner(say.shareAgain({ summary, id: String(id) }));
  }
  store.state.set(DONE, "");
}
