import type { Agent } from "../agent/agent.ts";
import type { Settings } from "../config/settings.ts";
import type { Outbox } from "../gateway/outbox.ts";
import type { People } from "../gateway/people.ts";
import type { openMemory } from "../memory/index.ts";
import { mainEndpoint } from "../models/endpoint.ts";
import type { Models } from "../models/models.ts";
import type { Choice } from "../models/types.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Skills } from "../skills/skills.ts";
import type { Image } from "../store/messages.ts";
import type { Store } from "../store/store.ts";
import { toolSearchTool } from "../tools/catalog.ts";
import { cronjobTool } from "../tools/cronjob.ts";
import { delegateTaskTool } from "../tools/delegate-task.ts";
import { editFileTool } from "../tools/edit-file.ts";
import { imageGenerateTool, visionTool } from "../tools/images.ts";
import { memoryTool } from "../tools/memory.ts";
import { mixtureOfAgentsTool } from "../tools/mixture-of-agents.ts";
import { processTool } from "../tools/process.ts";
import { readFileTool } from "../tools/read-file.ts";
import { sendMessageTool } from "../tools/send-message.ts";
import { sessionSearchTool } from "../tools/session-search.ts";
import { settingsTool } from "../tools/settings.ts";
import { skillManageTool } from "../tools/skill-manage.ts";
import { skillViewTool } from "../tools/skill-view.ts";
import { terminalTool } from "../tools/terminal.ts";
import type { AskModel, Run, Tool } from "../tools/tool.ts";
import { webExtractTool } from "../tools/web-extract.ts";
import { webSearchTool } from "../tools/web-search.ts";
import { writeFileTool } from "../tools/write-file.ts";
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
