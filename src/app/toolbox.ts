import type { People } from "../access/people.ts";
import type { Agent } from "../agent/agent.ts";
import { toolSearchTool } from "../agent/catalog.ts";
import type { AskModel, Run, Tool } from "../agent/tool.ts";
import type { Settings } from "../config/settings.ts";
import { delegateTaskTool } from "../features/delegate/delegate-task.ts";
import { mixtureOfAgentsTool } from "../features/delegate/mixture-of-agents.ts";
import { imageGenerateTool, visionTool } from "../features/images/tools.ts";
import { cronjobTool } from "../features/jobs/cronjob.ts";
import type { openMemory } from "../features/memory/index.ts";
import { sessionSearchTool } from "../features/memory/session-search.ts";
import { memoryTool } from "../features/memory/tool.ts";
import { sendMessageTool } from "../features/send/tool.ts";
import { settingsTool } from "../features/settings/tool.ts";
import type { Sandbox } from "../features/shell/sandbox.ts";
import { editFileTool } from "../features/shell/tools/edit-file.ts";
import { processTool } from "../features/shell/tools/process.ts";
import { readFileTool } from "../features/shell/tools/read-file.ts";
import { terminalTool } from "../features/shell/tools/terminal.ts";
import { writeFileTool } from "../features/shell/tools/write-file.ts";
import { skillManageTool } from "../features/skills/skill-manage.ts";
import { skillViewTool } from "../features/skills/skill-view.ts";
import type { Skills } from "../features/skills/skills.ts";
import { webExtractTool } from "../features/web/web-extract.ts";
import { webSearchTool } from "../features/web/web-search.ts";
import { mainEndpoint } from "../models/endpoint.ts";
import type { Models } from "../models/models.ts";
import type { Choice } from "../models/types.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Image } from "../store/messages.ts";
import type { Store } from "../store/store.ts";
import type { wireJobs } from "./jobs.ts";

interface ToolboxParts extends ReturnType<typeof openMemory>, ReturnType<typeof wireJobs> {
  settings: Settings;
  store: Store;
  models: Models;
  agent: Agent;
  people: People;
  outbox: Outbox;
  sandbox: Sandbox;
  skills: Skills;
  /** These and the MCP servers', once those are ready. */
  findable(signal: AbortSignal): Promise<Tool[]>;
}

/** The built-in tools, each handed what it needs of the parts above it. */
export function builtInTools(parts: ToolboxParts): Tool[] {
  const { settings, store, models, agent, people, outbox, sandbox, skills } = parts;
  const within = (run: Run) => ({ origin: run.origin, signal: run.signal, parent: run });
  const ask = (prompt: string, choice: Choice, run: Run, images?: Image[]) =>
    agent.ask(prompt, { ...within(run), choice, images });
  const askModel: AskModel = (task, prompt, run) => ask(prompt, { task }, run);

  return [
    terminalTool(sandbox, settings),
    readFileTool(sandbox, settings),
    writeFileTool(sandbox, settings),
    editFileTool(sandbox, settings),
    memoryTool(parts.memory),
    sessionSearchTool(settings, parts.search, askModel),
    skillViewTool(skills),
    cronjobTool(parts.jobRequests),
    webSearchTool(settings),
    webExtractTool(settings, askModel),
    toolSearchTool(parts.findable),
    skillManageTool(skills),
    sendMessageTool({
      sandbox,
      resolve: (text, origin) => people.resolve(text, origin),
      post: outbox.post,
      mask: settings.secrets.mask,
      speak: (text, run) => agent.budget.meter(run, "speech", () => models.speak(text, run.signal)),
    }),
    settingsTool(settings, store.journey, () => ({ settings, key: mainEndpoint(settings).key })),
    processTool(sandbox, settings),
    delegateTaskTool((prompt, model, run) =>
      agent.runIsolated(prompt, { kind: "subagent", ...within(run), choice: model ? { model } : {} }),
    ),
    mixtureOfAgentsTool(settings, ask),
    visionTool(sandbox, (question, { data, mime }, run) =>
      ask(question, { task: "vision" }, run, [store.media.save(data, mime)]),
    ),
    imageGenerateTool(sandbox, (prompt, run) =>
      agent.budget.meter(run, "image", () => models.generateImage(prompt, run.signal)),
    ),
  ];
}
