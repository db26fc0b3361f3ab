import fc from "fast-check";
import { expect, test } from "vitest";
import { openScheduler } from "./support.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const [START, END] = [Date.parse("2027-01-01T00:07Z"), Date.parse("2028-01-01T00:07Z")];

/** Each daily time is one that daylight saving skips or repeats there, where the zone has any. */
const ZONES = [
  ["America/New_York", 1, 30],
  ["Europe/Berlin", 2, 30],
  ["Australia/Lord_Howe", 2, 15],
  ["America/Santiago", 0, 0],
  ["Asia/Kathmandu", 9, 0],
];

/** Without any cron library: on each day, the first instant at which the wall clock has reached that time. */
function dailySlots(timeZone, hour, minute, isWanted = (_day) => true) {
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" });
  const wallMs = (atMs) => Date.parse(`${format.format(atMs).replace(" ", "T")}Z`);
  const slots = [];
  for (let day = Date.UTC(2026, 11, 31); day < END + DAY; day += DAY) {
    const wanted = day + hour * HOUR + minute * MINUTE;
    let atMs = wanted - (wallMs(wanted) - wanted) - 2 * HOUR;
    while (wallMs(atMs) < wanted) atMs += 15 * MINUTE;
    if (atMs > START && atMs <= END && isWanted(new Date(day))) slots.push(atMs);
  }
  return slots;
}

test.each(ZONES)(
  "a year in %s, with restarts, downtime and clock jumps, claims every slot once",
  async (zone, hour, minute) => {
    const world = await openScheduler({ now: new Date(START).toISOString(), config: { heartbeat: { every: "0s" } } });
    const everyMs = 31 * HOUR;
    const jobs = {
      daily: [`${minute} ${hour} * * *`, dailySlots(zone, hour, minute)],
      skipping: [`${minute} ${hour} * * 1-5`, dailySlots(zone, hour, minute, (day) => day.getUTCDay() % 6 !== 0)],
      interval: [
        "every 31h",
        Array.from({ length: Math.floor((END - START) / everyMs) }, (_, n) => START + (n + 1) * everyMs),
      ],
      once: ["in 100d", [START + 100 * DAY]],
    };
    for (const [name, [schedule]] of Object.entries(jobs))
      world.add({ name, schedule, timezone: zone, reminder: name, missed: name === "skipping" ? "skip" : "run" });

    // History is cut to its newest runs, so it is collected on the way.
    const runs = new Map();
    const collect = () => world.history().map((run) => runs.set(run.id, run));
    const minutes = (most) => fc.noBias(fc.integer({ min: 0, max: most })).map((count) => count * MINUTE);
    const event = fc.record({
      upMs: minutes(12 * 1440),
      gapMs: minutes(3 * 1440),
      kind: fc.constantFrom("restart", "off", "sleep", "set back"),
    });
    let floorMs = START;
    for (const { upMs, gapMs, kind } of fc.sample(event, { seed: hour * 60 + minute, numRuns: 200 })) {
      if (world.now() + upMs + gapMs >= END) break;
      await world.pass(world.now() + upMs);
      const reachedMs = world.now();
      if (kind === "restart" || kind === "off") await world.restartAfter(world.now() + (kind === "off" ? gapMs : 0));
      else if (kind === "sleep") world.jump(world.now() + gapMs);
      else world.jump(Math.max(world.now() - gapMs, floorMs, reachedMs - 3 * DAY));
      // Only slots that ran on time in the last three days are safe from a second run.
      floorMs = Math.max(floorMs, kind === "sleep" || kind === "off" ? world.now() : reachedMs - 3 * DAY);
      await world.scheduler.idle();
      collect();
    }
    await world.pass(END);
    collect();

    for (const [name, [, slots]] of Object.entries(jobs)) {
      const own = [...runs.values()].filter((run) => run.job === name);
      const claims = own.map((run) => slots.filter((slot) => run.slotMs <= slot && slot <= run.claimedMs));
      expect(claims.flat(), name).toEqual(slots);
      expect(own.map((run) => run.slotMs)).toEqual(claims.map(([first]) => first));
      const done = own.filter((run) => run.status === "ok");
      const missed = own.filter((run, at) => run.claimedMs - claims[at].at(-1) > MINUTE);
      expect(own.filter((run) => run.status !== "ok")).toEqual(name === "skipping" ? missed : []);
      const reports = world.reports().filter((text) => text.endsWith(name));
      expect(reports.map((text) => text.startsWith("(Late"))).toEqual(done.map((run) => run.claimedMs > run.slotMs));
      if (name !== "once") expect(missed.length).toBeGreaterThan(5);
    }
    expect(jobs.daily[1]).toHaveLength(365);
    expect(world.model.requests).toEqual([]);
  },
);
