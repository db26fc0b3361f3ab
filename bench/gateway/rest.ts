// What is left once the browser and the sandbox have been used, and have ended by themselves.
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../../test/support/http.ts";
import { anonymousMib, residentMib, treeOf } from "./processes.ts";
import { openRig, scriptCalls } from "./rig.ts";
import { limpet } from "./subjects.ts";

/** An idle sandbox ends after half an hour, and the browser sooner. */
const PATIENCE_MS = 35 * 60_000;

export async function measureRest(settleMs) {
  const site = await serve(({ response }) =>
    response.writeHead(200, { "content-type": "text/html" }).end("<script>document.write('sum-', 40 + 2)</script>"),
  );
  const rig = await openRig(limpet, { settings: { web: { allow_private: [new URL(site.url).host] } } });
  const children = () => treeOf(rig.child.pid).length - 1;
  const reading = () => ({
    "Resident memory, MiB": residentMib(rig.child.pid),
    "Of that, not from files, MiB": anonymousMib(rig.child.pid),
    "Child processes": children(),
  });
  try {
    await rig.start();
    await sleep(settleMs);
    const before = reading();
    const results = scriptCalls(rig, [
      { name: "terminal", arguments: { command: "echo sum-$((40 + 2))" } },
      { name: "tool_call", arguments: { name: "browser", arguments: { action: "open", url: site.url } } },
    ]);
    await rig.ask(`Run it, and open ${site.url}`);
    if (results.filter((result) => result.includes("sum-42")).length !== 2) throw new Error(`Not used: ${results}`);
    const inUse = reading();
    for (const untilMs = Date.now() + PATIENCE_MS; children() > 0 && Date.now() < untilMs; ) await sleep(10_000);
    await sleep(settleMs);
    return { Before: before, "In use": inUse, "After they have gone idle": reading() };
  } finally {
    await rig.close();
    site.close();
  }
}
