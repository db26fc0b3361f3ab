// An import may be stopped at any moment. What it was making is then under a name that the next one clears away.
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../../base/errors.ts";
import { tryLock } from "../../../base/lock.ts";
import type { Home } from "../../../config/home.ts";
import { copiesOf } from "../../../store/copies.ts";
import { say } from "../messages.ts";

/** One in each folder that is written to, since each may be on a disk of its own. */
const UNFINISHED = ".import-unfinished";

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

/** Keeps other imports out of the home until `end`. `scratch` is a folder for copies of the old databases. */
export function beginImport(home: Home): { scratch: string; end(): void } {
  const unlock = tryLock(join(home.root, "import.lock"));
  if (!unlock) throw new UserError(say.alreadyImporting());
  const scratch = join(copiesOf(home.database), "import");
  remove(scratch);
  for (const folder of [home.files, home.ownSkills, home.installedSkills]) remove(join(folder, UNFINISHED));
  return {
    scratch,
    end() {
      remove(scratch);
      unlock();
    },
  };
}

/** `name` appears in `folder` whole or not at all. `make` writes a file or a folder at the path that it is given. */
export function placeWhole(folder: string, name: string, make: (path: string) => void): void {
  const [unfinished, target] = [join(folder, UNFINISHED), join(folder, name)];
  try {
    mkdirSync(dirname(target), { recursive: true });
    make(unfinished);
    renameSync(unfinished, target);
  } finally {
    remove(unfinished);
  }
}
