import { join, relative } from "node:path";
import { readText } from "../../base/files.ts";
import type { Home } from "../../config/home.ts";
import type { Edit } from "../../store/journey.ts";
import { hashOf, readFiles } from "./files.ts";
import type { Place } from "./loader.ts";

/** Where an installed skill came from, and the content that its owner agreed to. */
export interface Pin {
  origin: string;
  sha256: string;
}

// It is a file, so that undoing an install or an update takes the pin back too.
const pinPath = (home: Home, name: string): string => join(home.installedSkills, ".pins", name);

export function readPin(home: Home, name: string): Pin | undefined {
  const text = readText(pinPath(home, name));
  if (text === undefined) return undefined;
  const [sha256 = "", origin = ""] = text.split("\n");
  return { origin, sha256 };
}

/** The edits that set the pin, or remove it. */
export function pinEdits(home: Home, name: string, pin?: Pin): Edit[] {
  const path = pinPath(home, name);
  const [before, after] = [readText(path) ?? null, pin ? `${pin.sha256}\n${pin.origin}\n` : null];
  return before === after ? [] : [{ path: relative(home.root, path), before, after }];
}

/** A skill that its owner copied in by hand has no pin, and is taken as it is. */
export function isTampered(home: Home, { name, source, folder }: Place): boolean {
  const pin = source === "installed" ? readPin(home, name) : undefined;
  return pin !== undefined && pin.sha256 !== hashOf(readFiles(folder));
}
