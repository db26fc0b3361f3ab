import { setTimeout as sleep } from "node:timers/promises";
import type { App, OpenFeature } from "../../app/feature.ts";
import { messageOf } from "../../base/errors.ts";
import { skillFoldersOf } from "../../config/home.ts";
import { attempt } from "../../console/findings.ts";
import { machineSection } from "./machine.ts";
import { say } from "./messages.ts";
import { Sandbox } from "./sandbox.ts";
import { filesSavedBy, handOutGroupFiles } from "./saved-files.ts";
import { editFileTool } from "./tools/edit-file.ts";
import { processTool } from "./tools/process.ts";
import { readFileTool } from "./tools/read-file.ts";
import { terminalTool } from "./tools/terminal.ts";
import { writeFileTool } from "./tools/write-file.ts";

/** An image may have to be pulled, or a machine started. */
const CHECK_WITHIN_MS = 120_000;
/** Messages that have waited for the start go first. */
const PROBE_AFTER_MS = 1000;

export function openShell(app: App) {
  const { settings, log, people, store } = app;
  const sandbox = new Sandbox(settings, log, () => Object.values(skillFoldersOf(settings.home)));

  // A job's origin says where it was made, which may not be where it reports.
  settings.onChange(() =>
    sandbox.workbenches.retireWhere(
      ({ origin, job }) => origin !== undefined && !people.isStillAllowed({ ...origin, direct: origin.direct && !job }),
    ),
  );

  async function warnOfProblems(signal: AbortSignal): Promise<void> {
    await sleep(PROBE_AFTER_MS, undefined, { signal });
    const findings = await sandbox.check(signal, { triesRemote: false });
    // A probe that the shutdown cut short says nothing.
    for (const { ok, text, fix = "" } of findings) if (!ok && !signal.aborted) log.warn(`${text}. ${fix}`);
  }

  const feature: OpenFeature = {
    tools: [
      terminalTool(sandbox, settings, store.sessions),
      ...[readFileTool, writeFileTool, editFileTool].map((tool) => tool(sandbox, settings)),
      processTool(sandbox, app),
    ],
    promptSections: [machineSection(settings)],
    saveFile: (path, data, run) => sandbox.writeFile(path, data, run),
    async forgetSession({ id, audience }, signal) {
      // What an older home saved for a group may still lie in the private folder.
      for (const path of filesSavedBy(store, id))
        for (const owner of new Set([audience, path.startsWith("groups/") ? "private" : audience]))
          await sandbox.removeFile(path, signal, owner);
    },
    start({ signal }) {
      handOutGroupFiles(settings.home, store, log);
      warnOfProblems(signal).catch((error) => signal.aborted || log.warn(messageOf(error)));
    },
    checks: { sandbox: () => attempt(say.seeDocs(), (signal) => sandbox.check(signal), CHECK_WITHIN_MS) },
    close: () => sandbox.close(),
  };
  return { ...feature, sandbox };
}
