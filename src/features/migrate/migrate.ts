// Moving in from another assistant: a reader describes its home, the plan says what to do, and applying does that.

import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import type { App } from "../../app/feature.ts";
import { textOf, UserError } from "../../base/errors.ts";
import { joined, type Text } from "../../base/messages.ts";
import { looksSecret } from "../../config/secrets.ts";
import { hermes } from "./hermes/home.ts";
import { say } from "./messages.ts";
import { openclaw } from "./openclaw/home.ts";
import { planChannels } from "./plan/channels.ts";
import { planConversations } from "./plan/conversations.ts";
import { splitHeartbeat } from "./plan/heartbeat.ts";
import { planJobs } from "./plan/jobs.ts";
import { planMemory } from "./plan/memory.ts";
import { planModels } from "./plan/models.ts";
import { Plan, targetOf } from "./plan/plan.ts";
import { planServers } from "./plan/servers.ts";
import { planSettings, planVariables } from "./plan/settings.ts";
import { planSkills } from "./plan/skills.ts";
import { beginImport } from "./plan/whole.ts";
import { planFiles, planText } from "./plan/workspace.ts";
import { type Rival, Source } from "./source.ts";

export const rivals = { openclaw, hermes } satisfies Record<string, Rival>;
export type RivalName = keyof typeof rivals;

export interface FoundHome {
  rival: RivalName;
  title: string;
  folder: string;
}

function isHome({ signs }: Rival, folder: string): boolean {
  const has = (sign = ""): boolean => existsSync(join(folder, sign));
  // Some files have one name in both, so the settings file decides.
  return has(signs[0]) || (signs.some(has) && !Object.values(rivals).some((other) => has(other.signs[0])));
}

/** Each rival's home, if it is in one of its usual places. */
export const findHomes = (): FoundHome[] =>
  Object.entries(rivals).flatMap(([name, rival]) => {
    const folder = rival.places().find((place) => isHome(rival, place));
    return folder ? { rival: name as RivalName, title: rival.title, folder: resolve(folder) } : [];
  });

export function requireHome(name: RivalName, from: string | undefined): FoundHome {
  const rival = rivals[name];
  const places = from ? [from] : rival.places();
  const folder = places.find((place) => isHome(rival, place));
  if (folder) return { rival: name, title: rival.title, folder: resolve(folder) };
  throw new UserError(say.noHome({ title: rival.title, folder: places[0] ?? "", marker: rival.signs[0] ?? "" }));
}

export function refuseOverlap(found: FoundHome, limpetRoot: string): void {
  const real = (path: string): string => `${existsSync(path) ? realpathSync(path) : path}/`;
  if (real(limpetRoot).startsWith(real(found.folder))) throw new UserError(say.homeInside({ folder: found.folder }));
}

/** Changes nothing itself. The plan can be applied until `use` ends. */
export async function withPlan(
  app: App,
  { rival, title, folder, agent }: FoundHome & { agent?: string },
  use: (plan: Plan) => Promise<void>,
): Promise<void> {
  const { scratch, end } = beginImport(app.settings.home);
  const source = new Source(folder, scratch);
  try {
    // Another import may have only just ended.
    app.settings.reload();
    const old = rivals[rival].read(source, agent);
    // Old conversations and notes may quote secrets that are not brought over.
    for (const [name, value] of Object.entries(old.variables))
      if (looksSecret(name)) app.settings.secrets.add(name, value);
    const plan = new Plan(targetOf(app), source, title);
    const heartbeat = splitHeartbeat(old.heartbeat);
    planSettings(plan, old);
    planModels(plan, old.models);
    planChannels(plan, old.channels);
    planServers(plan, old);
    const skills = planSkills(plan, old);
    planVariables(plan, old);
    planText(plan, "SOUL.md", old.texts["SOUL.md"]);
    planText(plan, "AGENTS.md", old.texts["AGENTS.md"]);
    planText(plan, "HEARTBEAT.md", planJobs(plan, old, heartbeat, skills));
    planMemory(plan, old);
    planFiles(plan, old.files);
    planConversations(plan, old);
    await use(plan);
  } finally {
    source.close();
    end();
  }
}

/** Returns how many steps failed. Each is added to what was left behind, and the next run tries it again. */
export async function applyPlan(plan: Plan, report: (line: Text) => void, signal: AbortSignal): Promise<number> {
  let failures = 0;
  for (const [index, step] of plan.steps.entries()) {
    const place = `[${index + 1}/${plan.steps.length}]`;
    report(joined([place, step.what], " "));
    try {
      await step.apply({ signal, report: (line) => report(joined([" ".repeat(place.length), line], " ")) });
      plan.markDone(step.key);
    } catch (error) {
      failures++;
      plan.leave(step.what, say.failed({ cause: textOf(error) }));
    }
  }
  await plan.app.search.indexer.catchUp(signal);
  return failures;
}
