// `npm run bench`. docs/performance.md has the method and the flags.
import { readFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import { startDiscord } from "../../test/support/platforms/discord.ts";
import { startSlack } from "../../test/support/platforms/slack.ts";
import { measureRest } from "./rest.ts";
import { openRig } from "./rig.ts";
import { measureScale } from "./scale.ts";
import { diskMib, installedMib } from "./size.ts";
import { soak } from "./soak.ts";
import { measureCommands, measureIdle, measureLargeCrowd, measureSpeed } from "./speed.ts";
import { hermes, limpet, openclaw, relay } from "./subjects.ts";

const text = { type: "string" };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { openclaw: text, "openclaw-node": text, hermes: text, settle: { ...text, default: "90" } },
});
const parts = positionals.length > 0 ? positionals : ["speed", "idle"];
const PARTS = ["speed", "idle", "size", "scale", "soak", "rest"];
const unknown = parts.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are ${PARTS.join(", ")}.`);
const settleMs = Number(flags.settle) * 1000;

const SHELLS = { OpenClaw: "exec", "Hermes Agent": "terminal" };
const subjects = { Limpet: limpet, "Bare relay": relay };
if (flags.openclaw)
  subjects.OpenClaw = openclaw(
    resolve(flags.openclaw, "node_modules/.bin/openclaw"),
    flags["openclaw-node"] && dirname(flags["openclaw-node"]),
  );
if (flags.hermes) subjects["Hermes Agent"] = hermes(resolve(flags.hermes, "bin/hermes"));
const hasRoute = readFileSync("/proc/net/route", "utf8").trim().includes("\n");
if ((flags.openclaw || flags.hermes) && hasRoute && parts.some((part) => part === "speed" || part === "idle"))
  throw new Error(
    "The rivals reach for the network by themselves. Run this in a namespace with only loopback: see docs/performance.md.",
  );

function printTable(columns) {
  const rows = [...new Set(Object.values(columns).flatMap(Object.keys))];
  const show = (value = "") =>
    typeof value === "number"
      ? value.toLocaleString("en-US", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })
      : value;
  const lines = [
    ["", ...Object.keys(columns)],
    ["---", ...Object.keys(columns).map(() => "--:")],
    ...rows.map((row) => [row, ...Object.values(columns).map((column) => show(column[row]))]),
  ];
  console.log(`${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}

console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}\n`);
const results = Object.fromEntries(Object.keys(subjects).map((name) => [name, {}]));

if (parts.includes("speed")) {
  const note = (names, columns) => names.map((name, at) => Object.assign(results[name], columns[at]));
  const [ours, rivals] = [Object.keys(subjects).slice(0, 2), Object.keys(subjects).slice(2)];
  console.error("Timing Limpet and the relay");
  note(ours, await measureSpeed([limpet, relay], { starts: 15, replies: 50, crowds: 5 }));
  note(ours, await measureLargeCrowd([limpet, relay], 3));
  note(["Limpet"], [await measureCommands(limpet, "terminal", 9)]);
  for (const name of rivals) {
    console.error(`Timing ${name}`);
    note([name], await measureSpeed([subjects[name]], { starts: 3, replies: 20, crowds: 1 }));
    note([name], [await measureCommands(subjects[name], SHELLS[name], 3)]);
  }
}

if (parts.includes("idle")) {
  console.error("Leaving them idle");
  const rigs = [];
  for (const subject of Object.values(subjects)) rigs.push(await openRig(subject));
  const others = [await startDiscord(), await startSlack()];
  rigs.push(await openRig(limpet, { others }));
  for (const rig of rigs) await rig.start();
  for (const platform of others) await platform.say({ text: "Hello" });
  const idle = await measureIdle(rigs, settleMs);
  if (others.some(({ messages }) => messages.length === 0)) throw new Error("Discord or Slack got no answer.");
  for (const [index, name] of Object.keys(subjects).entries()) Object.assign(results[name], idle[index]);
  results.Limpet["Memory with Discord and Slack too, MiB"] = idle.at(-1)["Resident memory, idle, MiB"];
  for (const rig of rigs) await rig.close();
}

if (parts.includes("size")) {
  results.Limpet["Installed, MiB"] = installedMib();
  if (flags.openclaw) results.OpenClaw["Installed, MiB"] = diskMib(flags.openclaw);
  if (flags.hermes) results["Hermes Agent"]["Installed, MiB"] = diskMib(flags.hermes);
}

if (Object.keys(results.Limpet).length > 0) printTable(results);
if (parts.includes("scale")) printTable(await measureScale(settleMs));
if (parts.includes("rest")) printTable(await measureRest(settleMs));
if (parts.includes("soak")) printTable(await soak());
