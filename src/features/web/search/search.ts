import { Halt } from "../../../agent/run.ts";
import type { ApprovalRequest, Run } from "../../../agent/tool.ts";
import type { App } from "../../../app/feature.ts";
import { messageOf, UserError } from "../../../base/errors.ts";
import type { Settings } from "../../../config/settings.ts";
import { say } from "../messages.ts";
import { keylessSources } from "./keyless.ts";
import { providerSources, searchingModel } from "./provider.ts";
import { hasService, serviceSources } from "./services.ts";
import { type Findings, RESULTS, type Source, Throttled } from "./source.ts";

const HOW_TO_GET_ONE =
  "The owner can run `limpet config set NAME VALUE` with BRAVE_API_KEY (a key from https://brave.com/search/api), " +
  "TAVILY_API_KEY (from https://tavily.com) or SEARXNG_URL (the address of their own SearXNG). " +
  "web_extract works without one.";

/** In the order in which they are tried. */
function sourcesFor(app: App, run: Run): Source[] {
  const { web } = app.settings.config;
  if (web.search === "off") throw new UserError("Search is turned off (web.search). web_extract still works.");
  const keyless = web.keyless === false ? [] : keylessSources(web, run.signal);
  return [...serviceSources(app.settings, run.signal), ...providerSources(app, run), ...keyless].filter(
    ({ name, kind }) => !web.search || web.search === (kind === "service" ? name : kind),
  );
}

/** Whether the first search would have to ask. */
export function needsConsent(settings: Settings): boolean {
  const { search, keyless } = settings.config.web;
  return !search && keyless === undefined && !hasService(settings) && !searchingModel(settings);
}

export const consentTo = (query: string): ApprovalRequest => ({
  reason: say.askToSearch(),
  action: query,
  covers: "keyless search",
  lasts: true,
});

/** Marks the session, which may then open the addresses that were found. */
export async function search(app: App, query: string, run: Run): Promise<Findings> {
  const { settings } = app;
  const problems: string[] = [];
  for (const source of sourcesFor(app, run)) {
    if (source.kind === "keyless" && !settings.config.web.keyless && !settings.config.web.search) {
      await run.ask(consentTo(query)).catch((error: unknown) => {
        throw problems.length > 0 ? new UserError([...problems, messageOf(error)].join("\n")) : error;
      });
      settings.change([[["web", "keyless"], true]]);
    }
    try {
      return noteFindings(await source.search(query), query, run);
    } catch (error) {
      run.signal.throwIfAborted();
      if (error instanceof Halt || (source.kind === "service" && !(error instanceof Throttled))) throw error;
      problems.push(messageOf(error));
    }
  }
  throw new UserError(problems.join("\n") || `No search service is set up. ${HOW_TO_GET_ONE}`);
}

function noteFindings({ found: all, summary }: Findings, query: string, { reach }: Run): Findings {
  const found = all.filter(({ url }, at) => all.findIndex((first) => first.url === url) === at).slice(0, RESULTS);
  reach.noteRead("web");
  // A model that wrote the summary may also have been talked into citing an address from the query.
  reach.noteAddresses(found.map(({ url }) => url.replaceAll(" ", "%20")).join("\n"), summary ? query : "");
  reach.noteAddresses(found.map(({ excerpt }) => excerpt).join("\n"), query);
  return { found, summary };
}
