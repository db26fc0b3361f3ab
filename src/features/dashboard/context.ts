import type { App } from "../../app/feature.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { openBrowser } from "../browser/open.ts";
import { openJobs } from "../jobs/open.ts";
import { openMcp } from "../mcp/index.ts";
import { openMemory } from "../memory/open.ts";
import { openSkills } from "../skills/open.ts";
import { openTasks } from "../tasks/open.ts";

/** What the dashboard is a window on. */
export function contextOf(app: App, gateway: Gateway) {
  const { memory, search, history } = app.use(openMemory);
  return {
    ...app,
    gateway,
    memory,
    search,
    history,
    skills: app.use(openSkills).skills,
    jobs: app.use(openJobs).jobs,
    mcp: app.use(openMcp).servers,
    takeover: app.use(openBrowser).takeover,
    tasks: app.use(openTasks).tasks,
  };
}

export type DashboardContext = ReturnType<typeof contextOf>;
