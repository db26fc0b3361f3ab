import { appendFileSync, existsSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Logger, pino } from "pino";
import { withSourceLines } from "../base/build.ts";
import type { Settings } from "./settings.ts";

const ROTATE_AT_BYTES = 5_000_000;
const OLD_FILES_KEPT = 3;

const logFile = (folder: string, age = 0): string => join(folder, age > 0 ? `limpet.log.${age}` : "limpet.log");

/** The file being written, then ever older ones. */
export const logFiles = (folder: string): string[] =>
  Array.from({ length: OLD_FILES_KEPT + 1 }, (_, age) => logFile(folder, age));

interface LogLine {
  level: number;
  time: number;
  msg?: string;
  err?: { message?: string };
}

/** A line of the log file as people read it. */
export function readable(line: string): string {
  const { level, time, msg = "", err } = JSON.parse(line) as LogLine;
  const cause = err?.message && !msg.includes(err.message) ? `: ${err.message}` : "";
  return `${new Date(time).toISOString()} ${pino.levels.labels[level]?.padEnd(5)} ${msg}${cause}`;
}

/** Which lines a person sees as they are logged, and where: by default on standard error. */
export interface LogEcho {
  from: "info" | "warn";
  to?(line: string): void;
}

/** Writes JSON lines to `logs/`, with secrets masked. */
export function openLog(settings: Settings, { from, to: echo = console.error }: Partial<LogEcho> = {}): Logger {
  const file = logFile(settings.home.logs);
  const echoLevel = (from && pino.levels.values[from]) ?? Number.POSITIVE_INFINITY;
  const write = (raw: string): void => {
    const line = settings.secrets.mask(withSourceLines(raw));
    if ((JSON.parse(raw) as LogLine).level >= echoLevel) echo(settings.secrets.mask(readable(raw)));
    try {
      appendFileSync(file, line, { mode: 0o600 });
      if (statSync(file).size > ROTATE_AT_BYTES) rotate(settings.home.logs);
    } catch {
      // A full disk must not turn a report of it into a crash.
    }
  };
  const log = pino({ level: settings.config.log_level, base: undefined }, { write });
  settings.onChange(() => {
    log.level = settings.config.log_level;
  });
  return log;
}

function rotate(folder: string): void {
  for (let age = OLD_FILES_KEPT; age > 0; age--)
    if (existsSync(logFile(folder, age - 1))) renameSync(logFile(folder, age - 1), logFile(folder, age));
}
