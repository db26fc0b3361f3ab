#!/usr/bin/env node
// Runs the program from the bytecode that `scripts/bytecode.mjs` saved. Compiling would add a quarter to every start.
import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";

/** Bytecode suits only the very build of Node that made it. Any other compiles the source. */
const bytecodeFolder = join(import.meta.dirname, `bytecode-${process.version}-${statSync(process.execPath).size}`);
const requirePackage = createRequire(import.meta.url);
const chunks = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  if (!name.startsWith("./")) return requirePackage(name);
  const chunk = chunks.get(name) ?? { exports: {} };
  if (!chunks.has(name)) {
    chunks.set(name, chunk);
    const [filename, bytecode] = [join(import.meta.dirname, "program", name), join(bytecodeFolder, name)];
    const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
    new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(chunk, load, import.meta);
  }
  return chunk.exports;
}

load("./main.js");
