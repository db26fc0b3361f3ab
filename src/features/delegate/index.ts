import type { Feature } from "../../app/feature.ts";
import { delegateTaskTool } from "./delegate-task.ts";
import { mixtureOfAgentsTool, mixtureSettings } from "./mixture-of-agents.ts";

export const delegate: Feature = {
  settings: mixtureSettings,
  open: (app) => ({ tools: [delegateTaskTool(app), mixtureOfAgentsTool(app)] }),
};
