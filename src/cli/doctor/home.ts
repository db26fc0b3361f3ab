// Checks of the home's files. They need no settings, so they run even when those are wrong.

import { existsSync, statSync } from "node:fs";
import type { Finding } from "../../../channels/contract.ts";
import type { Home } from "../../config/home.ts";
import { loginFiles } from "../../config/logins.ts";
import type { Settings } from "../../config/settings.ts";
import { readSources } from "../../config/sources.ts";
import { failure } from "../../console/findings.ts";
import { Database } from "../../store/database.ts";
import { say } from "../messages.ts";

const isOpenToOthers = (path: string): boolean => existsSync(path) && (statSync(path).mode & 0o077) !== 0;

export function checkSecrets(home: Home, settings?: Settings): Finding[] {
  const files = [home.env, ...loginFiles(home)];
  const yaml = settings ? readSources(home).yaml : "";
  if (settings && settings.secrets.mask(yaml) !== yaml) files.push(home.config);
  const exposed = files.filter(isOpenToOthers);
  if (exposed.length > 0)
    return exposed.map((path) => ({
      ok: false,
      text: say.secretsExposed({ path }),
      fix: `chmod 600 ${path}`,
    }));
  const fix = isOpenToOthers(home.root) ? say.homeExposed({ root: home.root }) : undefined;
  return [{ ok: true, text: say.secretsPrivate(), fix }];
}

export function checkDatabase(home: Home): Finding {
  let db: Database | undefined;
  try {
    db = new Database(home.database);
    const verdict = db.sqlite.pragma("quick_check(1)", { simple: true });
    if (verdict !== "ok")
      return {
        ok: false,
        text: say.databaseDamaged({ file: home.database, verdict: String(verdict) }),
        fix: say.restoreCopy(),
      };
    return { ok: true, text: say.databaseSound({ file: home.database }) };
  } catch (error) {
    return failure(error, say.restoreCopy());
  } finally {
    db?.close();
  }
}
