import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot } from "./files.ts";

/** Set by `scripts/build.mjs`. Tests run the source, and use the latest build's workers. */
declare const BUILD_NAME: string | undefined;

const folder = join(packageRoot, "dist", typeof BUILD_NAME === "string" ? BUILD_NAME : "current");

/** A file of the build that is running, which a later build leaves alone. */
export const builtFile = (...path: string[]): string => join(folder, ...path);

const PLACE = /(file:\/\/\S+?)\/([\w-]+\.js):(\d+):(\d+)/g;
const sourceLines = new Map<string, string>();

/**
 * Turns the places that a stack trace names in the bundle into those in the source. Maps are read only now:
 * `--enable-source-maps` would read every one at the start, and keep it.
 */
export function withSourceLines(text: string): string {
  const maps = new Map<string, SourceMap>();
  return text.replace(PLACE, (place, where: string, file: string, line: string, column: string) => {
    if (where !== pathToFileURL(folder).href) return place;
    if (!sourceLines.has(place))
      try {
        const map = maps.get(file) ?? new SourceMap(JSON.parse(readFileSync(builtFile(`${file}.map`), "utf8")));
        maps.set(file, map);
        const origin = map.findOrigin(Number(line), Number(column));
        if ("fileName" in origin) {
          const source = relative(packageRoot, resolve(folder, origin.fileName));
          sourceLines.set(place, `${source}:${origin.lineNumber}:${origin.columnNumber}`);
        }
      } catch {
        // The error matters more than its place.
      }
    return sourceLines.get(place) ?? place;
  });
}
