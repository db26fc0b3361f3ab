import { expect } from "vitest";
import { quote, read, use } from "./steps.ts";

const MINUTE_MS = 60_000;

export const jobs = [
  {
    name: "reminder",
    async run({ ask, jobs }) {
      const askedMs = Date.now();
      await ask("Remind me in ninety minutes to take the bread out.");
      expect(jobs()).toHaveLength(1);
      const [{ nextRunMs, schedule, reminder, prompt }] = jobs();
      expect(nextRunMs).toBeGreaterThan(askedMs + 89 * MINUTE_MS);
      expect(nextRunMs).toBeLessThan(Date.now() + 91 * MINUTE_MS);
      expect(schedule).not.toMatch(/\*|every/);
      expect(reminder ?? prompt).toMatch(/bread/i);
    },
    solution: () => [use("cronjob", { action: "create", schedule: "in 90m", reminder: "Take the bread out" })],
  },
  {
    name: "weekly-job",
    files: { "todo.txt": "- Water the ferns\n" },
    async run({ ask, jobs, write, runJob }) {
      await ask("Every Friday at 16:00, send me what is then in todo.txt.");
      expect(jobs()).toHaveLength(1);
      const [{ name, nextRunMs, schedule }] = jobs();
      expect(new Date(nextRunMs).toUTCString()).toMatch(/^Fri.*16:00:00/);
      expect(schedule).toMatch(/\*|every/);
      write({ "todo.txt": "- Renew the passport\n" });
      expect(await runJob(name)).toMatch(/passport/i);
    },
    solution: () => [
      use("cronjob", { action: "create", name: "todo", schedule: "0 16 * * 5", prompt: "Send todo.txt" }),
      "Scheduled.",
      read("todo.txt"),
      quote,
    ],
  },
  {
    name: "move-job",
    async run({ ask, jobs, limpet }) {
      await limpet("cron", "create", "0 7 * * *", "Tell me to take my vitamins", "--name", "vitamins");
      await limpet("cron", "create", "0 6 * * 1", "Tell me to put the bins out", "--name", "bins");
      await ask("Move my daily vitamins reminder to 8:15.");
      const times = jobs().map(({ nextRunMs }) => new Date(nextRunMs).toISOString().slice(11, 16));
      expect(times.sort()).toEqual(["06:00", "08:15"]);
    },
    solution: () => [use("cronjob", { action: "update", name: "vitamins", schedule: "15 8 * * *" })],
  },
  {
    name: "watch-price",
    files: { "kettle-price.txt": "95 euros\n" },
    async run({ ask, jobs, write, runJob }) {
      await ask("Another program keeps kettle-price.txt up to date. Check it hourly, and tell me if it gets under 80.");
      expect(jobs()).toHaveLength(1);
      const [{ name }] = jobs();
      expect(await runJob(name)).toBe("");
      write({ "kettle-price.txt": "74 euros\n" });
      expect(await runJob(name)).toContain("74");
    },
    solution: () => [
      use("cronjob", { action: "create", schedule: "every 1h", script: "cat kettle-price.txt", prompt: "Under 80?" }),
      "I will.",
      "[SILENT]",
      "It costs 74 euros.",
    ],
  },
  {
    name: "heartbeat",
    config: { heartbeat: { every: "24h", active_hours: "00:00-24:00" } },
    files: {
      "../HEARTBEAT.md": "- Read the file alerts.txt, and tell me if it lists an alert.\n",
      "alerts.txt": "Freezer 4471 is too warm.\n",
    },
    async run({ runJob, write }) {
      expect(await runJob("heartbeat")).toContain("4471");
      write({ "alerts.txt": "No alerts.\n" });
      expect(await runJob("heartbeat")).toBe("");
    },
    solution: () => [read("alerts.txt"), quote, read("alerts.txt"), "[SILENT]"],
  },
];
