import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { sessionSearchTool } from "../../src/features/memory/session-search.ts";
import { memoryTool } from "../../src/features/memory/tool.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { makeRun, makeSettings, openTestApp } from "../support/settings.ts";

export const GUEST = {
  ...TERMINAL_ORIGIN,
  channel: "telegram",
  chat: "7",
  role: "guest",
  audience: "guest:telegram:7",
};
export const { signal } = new AbortController();

/** Memory on a new home, with short ways to use it. */
export function setUp(config = {}, { env = {}, embed = undefined } = {}) {
  const settings = makeSettings({ timezone: "UTC", ...config }, env);
  const parts = openTestApp(settings);
  const { store } = parts;
  onTestFinished(parts.close);
  if (embed) parts.models.embed = embed;
  const tool = memoryTool(parts.memory);
  const call = (input, run = makeRun()) => tool.run(tool.input.parse(input), run);
  const hits = async (text, audience = "private") => (await parts.search.find({ text, audience, signal })).hits;
  const path = (name) => join(settings.home.workspace, name);
  return {
    ...parts,
    call,
    hits,
    /** Calls `session_search`, with `askWithin` as the model. */
    ask: (query, { askWithin = undefined, ...run } = {}) =>
      sessionSearchTool({ ...parts, agent: { askWithin } }, parts.search).run({ query }, makeRun(run)),
    add: (content, rest = {}) => call({ action: "add", content, ...rest }),
    find: async (text, audience = undefined) => (await hits(text, audience)).map((hit) => hit.text),
    read: (name = "MEMORY.md") => readFileSync(path(name), "utf8"),
    write: (text, name = "MEMORY.md") => writeFileSync(path(name), text),
    /** A session in which the user and the assistant say these in turn. */
    converse(texts, { origin = TERMINAL_ORIGIN, kind = "chat", atMs = Date.now() } = {}) {
      const id = store.sessions.create(kind, origin);
      store.db.withoutSync(() => {
        for (const [index, text] of texts.entries()) {
          const user = { type: "user", text: `[a note]\n${text}`, said: text };
          store.sessions.append(id, index % 2 ? { type: "assistant", text, calls: [] } : user, atMs);
        }
      });
      return id;
    },
  };
}
