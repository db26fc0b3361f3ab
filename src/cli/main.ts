import { setDefaultAutoSelectFamilyAttemptTimeout } from "node:net";
import { inspect } from "node:util";
import { CommanderError } from "commander";
import { withSourceLines } from "../base/build.ts";
import { codeOf, UserError } from "../base/errors.ts";
import { worded } from "../console/output.ts";
import { failureText, isStorageFailure } from "../store/database.ts";
import "./core-chunk.ts";
import { runProgram } from "./program.ts";

function report(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const isSystemError = error instanceof Error && "syscall" in error;
  const isExpected = error instanceof UserError || isStorageFailure(error) || isSystemError;
  console.error(isExpected ? worded(failureText(error)) : withSourceLines(inspect(error)));
  return error instanceof UserError ? error.exitStatus : 1;
}

// Node gives up on each address of a host but the last after 250 ms, which is less than a handshake across an ocean.
setDefaultAutoSelectFamilyAttemptTimeout(2500);

// As when the output goes to `head`.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));
// A log that goes to a full disk or a closed pipe is no reason to stop.
process.stderr.on("error", () => undefined);

void runProgram(process.argv.slice(2))
  .then(() => process.exitCode, report)
  // A library's leftover socket or timer must not keep the process alive, but output must not be cut short.
  .then((status) => process.stderr.write("", () => process.stdout.write("", () => process.exit(status))));
