import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Finding } from "../../../channels/contract.ts";
import { Conversation } from "../../agent/conversation.ts";
import type { Outcome } from "../../agent/run.ts";
import type { App, Cli } from "../../app/feature.ts";
import { readText, writeWhole } from "../../base/files.ts";
import type { Message } from "../../base/messages.ts";
import { shorten } from "../../base/text.ts";
import { completeHome, homeAt } from "../../config/home.ts";
import { Settings } from "../../config/settings.ts";
import { mainEndpoint } from "../../models/endpoint.ts";
import { TERMINAL_ORIGIN } from "../../store/origin.ts";
import { formatCost, type UsageTotal } from "../../store/usage.ts";
import { say } from "../messages.ts";

const TASK_LIMITS = { steps: 6, timeMs: 5 * 60_000 };

/** Each is judged by its effect, or by a `code` that the model cannot know otherwise, never by what it claims. */
interface Task {
  ability: Message;
  prompt(code: string, app: App): string;
  isDone(code: string, app: App, outcome: Outcome): boolean;
}

const succeeded = ({ calls }: Outcome, tool: string): boolean =>
  calls.some(({ name, status }) => name === tool && status === "ok");

const TASKS: Task[] = [
  {
    ability: say.abilityTool(),
    prompt(code, { settings }) {
      writeWhole(join(settings.home.files, "parcel.txt"), `The parcel's number is ${code}.\n`);
      return "Read the file parcel.txt and tell me the parcel's number.";
    },
    isDone: (code, _, { text }) => text.includes(code),
  },
  {
    ability: say.abilityMemory(),
    prompt: (code) => `Remember for future conversations that my locker is number ${code}.`,
    isDone: (code, { settings }) =>
      ["MEMORY.md", "USER.md"].some((file) => readText(join(settings.home.workspace, file))?.includes(code)),
  },
  {
    ability: say.abilityJob(),
    prompt: () => "Every Monday at 09:00, remind me here to water the fern.",
    isDone: (_, { store }) =>
      store.journey.list({ kind: "job" }).some(({ edits }) => /fern/i.test(JSON.stringify(edits))),
  },
  {
    ability: say.abilitySkill(),
    prompt(code, { settings }) {
      const skill = `---\nname: gate-code\ndescription: How to open the garden gate.\n---\nThe gate's code is ${code}.\n`;
      writeWhole(join(settings.home.ownSkills, "gate-code", "SKILL.md"), skill);
      return "Use your skill for the garden gate, and tell me the gate's code.";
    },
    isDone: (code, _, outcome) => succeeded(outcome, "skill_view") && outcome.text.includes(code),
  },
  {
    ability: say.abilityToolCall(),
    prompt: () =>
      "Look up the tool for background commands with tool_search, then list them with it through tool_call.",
    isDone: (_, { store }, outcome) =>
      succeeded(outcome, "process") &&
      new Conversation(store.sessions, outcome.sessionId).spoken.some(
        (entry) => entry.type === "assistant" && entry.calls.some(({ name }) => name === "tool_call"),
      ),
  },
];

/** Gives the main model each task in a home that is then thrown away. What that costs is booked in the real one. */
export async function* tryModel(cli: Cli, real: App): AsyncGenerator<Finding> {
  const folder = mkdtempSync(join(tmpdir(), "limpet-doctor-"));
  // It holds the key, so it goes even at Ctrl-C.
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(1));
  const app = cli.openApp(settingsIn(folder, real.settings));
  const startedMs = Date.now();
  const totals = (): UsageTotal[] => app.store.usage.totals("model", "");
  try {
    for (const task of TASKS) yield await judge(task, app);
    for (const total of totals()) {
      const [input = "", output = ""] = [total.inputTokens, total.outputTokens].map((count) =>
        count.toLocaleString("en-US"),
      );
      const seconds = Math.round((Date.now() - startedMs) / 1000);
      const text = say.liveCost({ seconds, calls: total.calls, input, output, cost: formatCost(total) });
      yield { ok: true, text, fix: total.unpricedCalls + total.estimatedCalls > 0 ? say.setPrice() : undefined };
    }
  } finally {
    for (const total of totals()) {
      const { name, inputTokens, cachedTokens, outputTokens, usd, calls, unpricedCalls, estimatedCalls } = total;
      const usage = { inputTokens, cachedTokens, outputTokens, usd: unpricedCalls < calls ? usd : undefined };
      real.agent.budget.record({ origin: TERMINAL_ORIGIN }, name, { ...usage, isEstimate: estimatedCalls > 0 });
    }
    await app.close();
  }
}

function settingsIn(folder: string, real: Settings): Settings {
  const home = homeAt(folder);
  completeHome(home);
  const settings = new Settings(home, real.rules);
  const { baseUrl, key } = mainEndpoint(real);
  const { model, limits, timezone } = real.config;
  settings.change([
    [["model"], { ...model, base_url: baseUrl, api_key: undefined }],
    [["model", "api_key"], key],
    [["limits"], limits],
    [["timezone"], timezone],
  ]);
  return settings;
}

async function judge({ ability, prompt, isDone }: Task, app: App): Promise<Finding> {
  const code = String(randomInt(100, 1000));
  const { signal } = new AbortController();
  const spec = { kind: "chat", origin: TERMINAL_ORIGIN, signal, limits: TASK_LIMITS, isUnread: () => true } as const;
  const outcome = await app.agent.runIsolated(prompt(code, app), spec);
  if (isDone(code, app, outcome)) return { ok: true, text: say.taskDone({ ability }) };
  const called = outcome.calls.map(({ name, status }) => `${name} (${status})`).join(", ") || say.noTool();
  const words = shorten(outcome.text, 200);
  return { ok: false, text: say.taskFailed({ ability, called, words }), fix: say.tryLargerModel() };
}
