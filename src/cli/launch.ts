#!/usr/bin/env node
// Starts the build that it was made with. It is apart from the program so that the compile cache is on before that loads.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import module from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

declare const BUILD_NAME: string;

const folder = join(import.meta.dirname, BUILD_NAME);

// Only a clone has this folder. A new build there keeps the old one for as long as a process named in it runs.
if (existsSync(join(folder, "users")))
  try {
    const mark = join(folder, "users", String(process.pid));
    writeFileSync(mark, "");
    process.on("exit", () => rmSync(mark, { force: true }));
  } catch {
    // A clone that this user cannot write to still runs.
  }

// From Node 22 on. The cache is code, so it lies with the code and not in the shared temporary folder.
(module as { enableCompileCache?(folder: string): void }).enableCompileCache?.(join(folder, "compile-cache"));

await import(pathToFileURL(join(folder, "main.js")).href);
