import { EventEmitter } from "node:events";
import { Pairing } from "../access/pairing.ts";
import { People } from "../access/people.ts";
import { Agent } from "../agent/agent.ts";
import { standingInstructions } from "../agent/instructions.ts";
import type { Tool } from "../agent/tool.ts";
import { openLog } from "../config/log.ts";
import type { Settings } from "../config/settings.ts";
import { Hooks } from "../features/hooks/hooks.ts";
import { McpServers } from "../features/mcp/servers.ts";
import { mcpTools, mcpToolsReady } from "../features/mcp/tools.ts";
import { openMemory } from "../features/memory/index.ts";
import { memoryBriefings } from "../features/memory/tool.ts";
import { settingsApplier } from "../features/settings/tool.ts";
import { Sandbox } from "../features/shell/sandbox.ts";
import { rootsOf } from "../features/skills/shelf.ts";
import { skillIndex } from "../features/skills/skill-index.ts";
import { Skills } from "../features/skills/skills.ts";
import type { ChatEvents } from "../gateway/parts.ts";
import { Models } from "../models/models.ts";
import { Outbox } from "../outbox/outbox.ts";
import { openStore } from "../store/store.ts";
import { wireJobs } from "./jobs.ts";
import { builtInTools } from "./toolbox.ts";

/** Wires the parts together. It starts nothing: a command uses them as they are, and `serve` sets them running. */
export function openApp(settings: Settings, echoLogFrom: Parameters<typeof openLog>[1], echo?: (line: string) => void) {
  const { home } = settings;
  const log = openLog(settings, echoLogFrom, echo);
  const store = openStore(home);
  const events: ChatEvents = new EventEmitter();
  const people = new People(settings, store.state);
  const pairing = new Pairing(settings, store.state);
  const outbox = new Outbox(settings, store, people);
  const models = new Models(settings, log);
  const hooks = new Hooks(settings, log, outbox.notifyOwner);
  const mcp = new McpServers(settings, log);
  const sandbox = new Sandbox(settings, log, () => Object.values(rootsOf(home)));
  const saveFile = sandbox.writeFile.bind(sandbox);
  const remembering = openMemory(settings, store, log, (texts, signal) =>
    agent.budget.meterUnowned((onUsage) => models.embed(texts, signal, onUsage)),
  );
  const skills = new Skills({
    settings,
    store,
    warn: (line) => log.warn(line),
    notifyOwner: outbox.notifyOwner,
    shownPath: (path) => sandbox.shownPath(path),
    toolNames: () => allTools().map(({ name }) => name),
  });

  const allTools = (): Tool[] => [...tools, ...mcpTools(mcp)];
  const agent: Agent = new Agent({
    settings,
    store,
    models,
    log,
    saveFile,
    tools: allTools,
    toolsReady: (signal, name) => mcpToolsReady(mcp, signal, name),
    briefings: [standingInstructions(home), ...memoryBriefings(remembering.memory), skillIndex(skills)],
    fireHook: hooks.fire,
    announce: (to, markdown) => outbox.post({ to, kind: "notice", markdown }),
    notifyOwner: outbox.notifyOwner,
  });
  const scheduling = wireJobs({ settings, store, log, events, people, outbox, agent, sandbox, skills });

  const tools = builtInTools({
    ...{ settings, store, models, agent, people, outbox, sandbox, skills, ...remembering, ...scheduling },
    findable: (signal) => mcp.ready(signal).then(allTools),
  });
  store.journey.register("settings", settingsApplier(settings));

  async function close(): Promise<void> {
    await Promise.allSettled([sandbox.close(), mcp.close(), hooks.close()]);
    store.db.close();
  }

  return {
    settings,
    log,
    store,
    events,
    people,
    pairing,
    outbox,
    models,
    hooks,
    mcp,
    sandbox,
    agent,
    saveFile,
    skills,
    ...remembering,
    ...scheduling,
    close,
  };
}

export type App = ReturnType<typeof openApp>;
