import { on } from "node:events";
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, watch } from "node:fs";
import type { Command } from "commander";
import type { Cli } from "../../app/feature.ts";
import { codeOf } from "../../base/errors.ts";
import { logFiles, readable } from "../../config/log.ts";
import { wholeNumber } from "../../console/options.ts";
import { examples, print, printJson } from "../../console/output.ts";
import { say } from "../messages.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("logs")
    .description("show the end of the log")
    .option("-f, --follow", "keep printing lines as they come")
    .option("-n, --lines <count>", "how many to start with", wholeNumber, 50)
    .option("--json", "print an array; with --follow, an object a line")
    .addHelpText("after", examples("logs -f", "logs -n 500 --json"))
    .action(async ({ follow, lines, json }: { follow?: boolean; lines: number; json?: boolean }) => {
      const { logs } = cli.home;
      if (follow) mkdirSync(logs, { recursive: true, mode: 0o700 });
      // Watching begins before the first read, so that no line falls between the two.
      const changes = follow ? on(watch(logs), "change") : [];
      const readNew = logReader(logs);
      const all = readNew();
      const latest = all.slice(Math.max(0, all.length - lines));
      const show = (line: string): void => print(json ? line : readable(line));

      if (json && !follow) return printJson(latest.map((line) => JSON.parse(line)));
      if (all.length === 0) console.error(String(say.emptyLog()));
      latest.forEach(show);
      for await (const _ of changes) readNew().forEach(show);
    });
}

/** Each call gives the lines written since the last. Files are held open, since rotation changes their names. */
function logReader(folder: string): () => string[] {
  let held = new Map<number, { fd: number; unfinished: Buffer }>();
  return () => {
    const previous = held;
    held = new Map();
    // Youngest first, the way that rotation moves them, so that it cannot carry one past this loop.
    for (const fd of logFiles(folder).flatMap(openIfThere)) {
      const { ino } = fstatSync(fd);
      const file = held.get(ino) ?? previous.get(ino) ?? { fd, unfinished: Buffer.alloc(0) };
      if (file.fd !== fd) closeSync(fd);
      held.set(ino, file);
    }
    for (const [ino, { fd }] of previous) if (!held.has(ino)) closeSync(fd);
    return [...held.values()].reverse().flatMap((file) => {
      const data = Buffer.concat([file.unfinished, readFileSync(file.fd)]);
      const end = data.lastIndexOf("\n") + 1;
      file.unfinished = Buffer.from(data.subarray(end));
      return data.toString("utf8", 0, end).split("\n").filter(isLogLine);
    });
  };
}

function openIfThere(path: string): number[] {
  try {
    return [openSync(path, "r")];
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

/** A full disk or a power cut can leave part of one. */
function isLogLine(line: string): boolean {
  try {
    return typeof JSON.parse(line).time === "number";
  } catch {
    return false;
  }
}
