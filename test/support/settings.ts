import { writeFileSync } from "node:fs";
import { stringify } from "yaml";
import { Reach } from "../../src/access/reach.ts";
import { openApp, rulesOf } from "../../src/app/app.ts";
import { toMarkdown } from "../../src/base/messages.ts";
import { completeHome, homeAt } from "../../src/config/home.ts";
import { Settings } from "../../src/config/settings.ts";
import { FEATURES } from "../../src/features/index.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { scratch } from "./system.ts";

/** Writes `config` (an object, or YAML text) and `env` into a folder. */
export function writeHome(config = {}, env = {}, folder = scratch()) {
  const home = homeAt(folder);
  writeFileSync(home.config, typeof config === "string" ? config : stringify(config));
  const lines = Object.entries(env).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(home.env, lines.join(""), { mode: 0o600 });
  return home;
}

export const RULES = rulesOf(FEATURES);
export const settingsOf = (home) => new Settings(home, RULES);

/** Search is off unless a test names its own service, so that no default address is ever called. */
export const withoutSearch = (config) =>
  typeof config === "string"
    ? config
    : { ...config, web: { search: config.web?.searxng_url ? "searxng" : "off", ...config.web } };

/** Real settings on a new, complete home. */
export function makeSettings(config = {}, env = {}) {
  const home = writeHome(withoutSearch(config), env);
  completeHome(home);
  return settingsOf(home);
}

/** The whole app in this process, with the main parts of its features, and what it warned of and told the owner. */
export function openTestApp(settings = makeSettings()) {
  const [warnings, notices] = [[], []];
  const app = openApp(settings, FEATURES, {
    from: "warn",
    to: (line) => warnings.push(line.replace(/^\S+ \w+ +/, "")),
  });
  app.outbox.on("posted", ({ kind, markdown }) => kind === "alert" && notices.push(markdown));
  return Object.assign({}, ...app.extensions.all, app, { warnings, notices });
}

/** An owner's turn, for calling a tool directly. What it announces is kept in `announced`. */
export function makeRun({ settings = { config: {} }, read = [], ...overrides } = {}) {
  const announced = [];
  const facts = new Set();
  const sessions = {
    noteRead: (_, source) => read.includes(source) || read.push(source),
    sources: () => read,
    noteReached() {},
    addFacts: (_, kind, values) => values.map((value) => facts.add(`${kind} ${value}`)),
    hasFact: (_, kind, value) => facts.has(`${kind} ${value}`),
  };
  const reach = new Reach(settings, sessions, overrides.origin ?? TERMINAL_ORIGIN, "test");
  return {
    kind: "chat",
    origin: TERMINAL_ORIGIN,
    sessionId: "test",
    signal: new AbortController().signal,
    holdsOutsideText: () => reach.hasReadOutside(),
    reach,
    ask: async ({ action }) => {
      throw new Error(`Asked for ${action}`);
    },
    announce: (line) => announced.push(toMarkdown(line)),
    announced,
    ...overrides,
  };
}
