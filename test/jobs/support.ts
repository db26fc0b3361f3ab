import { onTestFinished } from "vitest";
import { toMs } from "../../src/base/duration.ts";
import { completeHome } from "../../src/config/home.ts";
import { openJobs } from "../../src/features/jobs/open.ts";
import { startModel } from "../support/model.ts";
import { openTestApp, settingsOf, writeHome } from "../support/settings.ts";

const person = (sender, role, audience) => ({
  channel: "telegram",
  chat: sender,
  sender,
  person: `telegram:${sender}`,
  role,
  audience,
  direct: true,
});
export const OWNER = person("1001", "owner", "private");
export const GUEST = person("2002", "guest", "guest:telegram:2002");
export const OWNER_IN_GROUP = { ...OWNER, chat: "-100500", audience: "group:telegram:-100500", direct: false };

/** The whole app on a local model and a clock that the test moves. No gateway runs, so messages stay in the outbox. */
export async function openScheduler({ now = "2027-01-04T08:00:00Z", config = {}, env = {}, script = [] } = {}) {
  const model = await startModel(script);
  const telegram = { owners: ["1001"], guests: ["2002", "2003"], api_url: "http://127.0.0.1:1" };
  const home = writeHome(
    { timezone: "UTC", model: model.settings, channels: { telegram }, terminal: { backend: "local" }, ...config },
    { TELEGRAM_BOT_TOKEN: "123456:test-token", ...env },
  );
  completeHome(home);
  const app = openTestApp(settingsOf({ ...home, database: ":memory:" }));
  let nowMs = Date.parse(now);
  let alarm = { atMs: null, ring() {} };
  const clock = {
    now: () => nowMs,
    setAlarm(atMs, ring) {
      alarm = { atMs, ring };
    },
  };
  const posts = [];
  app.outbox.on("posted", (post) => posts.push(post));
  const toTime = (when) =>
    typeof when === "number" ? when : /^\d{4}-/.test(when) ? Date.parse(when) : nowMs + toMs(when);
  const textsOf = (kind) => posts.filter((post) => post.kind === kind).map((post) => post.markdown);

  const world = {
    ...app,
    home,
    model,
    posts,
    now: clock.now,
    reports: () => textsOf("report"),
    alerts: () => textsOf("alert"),
    history: (job?) => JSON.parse(JSON.stringify(world.jobs.runs.history({ job, limit: 1000 }).reverse())),
    statuses: (job?) => world.history(job).map((run) => run.status),
    add: (job, origin?) => world.jobs.create({ name: "job", ...job }, origin).job,
    /** A new scheduler on the same store, as in a new process. */
    start() {
      app.events.removeAllListeners("chatMoved");
      const { jobs, scheduler, requests, prune } = openJobs(app, clock);
      Object.assign(world, { jobs, scheduler, requests, prune: () => prune(clock.now()) });
      world.scheduler.start();
    },
    /** Lets time pass, for a duration or until a time. Only the alarm wakes the scheduler. */
    async pass(when) {
      const untilMs = toTime(when);
      await world.scheduler.idle();
      while (alarm.atMs !== null && alarm.atMs <= untilMs) {
        world.jump(Math.max(nowMs, alarm.atMs));
        await world.scheduler.idle();
      }
      nowMs = untilMs;
    },
    /** Sets the clock, as after sleep, and rings as the next minute would. */
    jump(when) {
      nowMs = toTime(when);
      alarm.ring();
    },
    async restartAfter(when) {
      await world.scheduler.stop();
      nowMs = toTime(when);
      world.start();
      await world.scheduler.idle();
    },
  };
  world.start();
  onTestFinished(async () => {
    await world.scheduler.stop();
    await app.close();
    model.close();
  });
  return world;
}
