import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("web", {
  mayUseKeyless:
    "May Limpet search the web with the free services of Parallel, Exa and Tavily, from now on? They see each query and this machine's IP address.",
  askToSearch:
    "I would like to search the web with the free services of Parallel, Exa and Tavily, now and from now on. I am asking because they see what I search for, and this computer's internet address.",
  search: "Web search with a service of your own",
  askService: "Which search service?",
  goBack: "Go back",
  serviceKey: "Its API key, from {url}",
  searxngAddress: "Its address, such as http://localhost:8080",
  searchWorks: "A search worked.",

  // Why a search failed, which setup shows.
  searchWith: "The search with {name}",
  overdue: "{subject} took longer than {timeout} (web.timeout).",
  failed: "{subject} failed: {cause}",
  badStatus: "{name} answered with status {status}. {hint}",
  checkKey: "Check {variable}.",
  allowJson: "Add json to search.formats in its settings.yml.",
  enginesSilent: "SearXNG's engines did not answer: {engines}.",

  // What is wrong with a value. Each follows its key's name.
  mustBeHost: "must be a host, an address or a range, such as nas.local, 10.0.0.5:8080 or 192.168.1.0/24",
});
