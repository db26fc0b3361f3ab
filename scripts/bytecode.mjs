import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { transform } from "esbuild";

/** Larger chunks are libraries of which little is used, so all their bytecode would only cost memory. */
const LARGEST_COMPILED = 300_000;

export async function writeWithBytecode({ path, text }) {
  const source = await toScript(text);
  const folder = `dist/bytecode-${process.version}-${statSync(process.execPath).size}`;
  for (const each of [folder, dirname(path)]) mkdirSync(each, { recursive: true });
  writeFileSync(path, source);
  const name = basename(path);
  if (source.length <= LARGEST_COMPILED)
    writeFileSync(`${folder}/${name}`, compileWhole(source, `dist/program/${name}`));
}

/** The function that `src/cli/launch.ts` calls. Node 20 can cache a script's bytecode, but not a module's. */
async function toScript(module) {
  const { code } = await transform(module, {
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta": "importMeta" },
    minifyWhitespace: true,
  });
  return `(function(module,require,importMeta){"use strict";${code}})`;
}

/** V8 would leave each function until its first call. It takes back bytecode only under the flags that it was saved with. */
function compileWhole(source, filename) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  return script.createCachedData();
}
