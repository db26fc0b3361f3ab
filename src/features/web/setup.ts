import { Settings } from "../../config/settings.ts";
import type { Change } from "../../config/sources.ts";
import { agrees, choose, enter, tell } from "../../console/dialog.ts";
import { attempt } from "../../console/findings.ts";
import { say } from "./messages.ts";
import { needsConsent } from "./search/search.ts";
import { hasService, serviceSources } from "./search/services.ts";

const SERVICES = {
  brave: { key: "brave_api_key", question: say.serviceKey({ url: "https://brave.com/search/api" }) },
  tavily: { key: "tavily_api_key", question: say.serviceKey({ url: "https://tavily.com" }) },
  searxng: { key: "searxng_url", question: say.searxngAddress() },
};

export async function offerSearch(settings: Settings): Promise<void> {
  if (needsConsent(settings)) settings.change([[["web", "keyless"], await agrees(say.mayUseKeyless())]]);
}

/** Saves a service once a search with it has worked. */
export async function chooseSearch(settings: Settings): Promise<void> {
  const labels = { brave: "Brave Search", tavily: "Tavily", searxng: "SearXNG", back: say.goBack() };
  const name = await choose(say.askService(), labels);
  if (name === "back") return;
  const { key, question } = SERVICES[name];
  const secret = name !== "searxng";
  const value = await enter(question, { secret });
  if (secret) settings.secrets.add("key", value);
  const changes: Change[] = [[["web", key], value]];
  // Without `search`, other sources step in when this one is throttled. But another service would come first.
  if (settings.config.web.search || hasService(settings)) changes.push([["web", "search"], name]);
  const findings = await attempt("", async (signal) => {
    const next = new Settings(settings.home, settings.rules, settings.preview(changes));
    await serviceSources(next, signal)
      .find((source) => source.name === name)
      ?.search("limpet");
    return [{ ok: true, text: say.searchWorks() }];
  });
  if (tell(settings, findings)) settings.change(changes);
}
