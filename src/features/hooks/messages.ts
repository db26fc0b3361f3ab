import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("hooks", {
  none: "No hooks in {folder}. docs/hooks.md shows how to write one.",
  wouldNotLoad: "The hook would not load: {cause}",
  refused: "The hook {problem}.",
  cannotRun: "The hooks could not be run: {cause}",
  alert: "The hook {name} {problem}",

  // Each of these is a `problem` above.
  threw: "threw {error}",
  exited: "exited with status {status}",
  timedOut: "did not finish within {seconds}s (hooks.timeout)",
  stopped: "was stopped",
  notLoaded: "could not be loaded: it {problem}",
  atPoint: "{problem}, at {point}",
  wrongExports: "exports {names}, but must export functions named after points: {points}",
  noExports: "exports nothing, but must export functions named after points: {points}",
});
