import { log } from "@clack/prompts";
import type { Finding } from "../../../channels/contract.ts";
import type { Settings } from "../../config/settings.ts";
import { enterAccount } from "../../console/connect.ts";
import { choose, enter } from "../../console/dialog.ts";
import { attempt } from "../../console/findings.ts";
import { harmless, worded } from "../../console/output.ts";
import { parseCalendar } from "./ical.ts";
import { say } from "./messages.ts";
import { CalDav, fetchLink } from "./server.ts";
import { type CalendarSettings, isAddress, LINK_NAME } from "./settings.ts";

const SERVERS: Record<string, string> = {
  icloud: "https://caldav.icloud.com",
  fastmail: "https://caldav.fastmail.com",
};

type Account = Pick<CalendarSettings, "user" | "password"> & { url: string };
type Link = { name: string; url: string };

const checkAccount = (account: Account, take?: (names: string[]) => void): Promise<Finding[]> =>
  attempt(say.serverFix(), async (signal) => {
    const names = (await new CalDav(account, signal).calendars()).map(({ name }) => name);
    take?.(names);
    return [{ ok: true, text: say.found({ host: new URL(account.url).host, names: names.join(", ") }) }];
  });

const checkLink = ({ name, url }: Link): Promise<Finding[]> =>
  attempt(say.linkFix({ name }), async (signal) => {
    parseCalendar(await fetchLink(url, signal));
    return [{ ok: true, text: say.linkWorks({ name }) }];
  });

export async function check({ url, links, ...login }: CalendarSettings): Promise<Finding[]> {
  const checks = Object.entries(links).map(([name, { secret_url }]) => checkLink({ name, url: secret_url }));
  return (await Promise.all([url ? checkAccount({ url, ...login }) : [], ...checks])).flat();
}

const problemOf = (written: string) => (isAddress(written) ? undefined : say.badAddress());

async function connectLink(settings: Settings): Promise<void> {
  log.info(worded(say.linkSteps()));
  const taken = Object.keys(settings.config.calendar.links).length;
  const ask = async (last?: Link): Promise<Link> => ({
    name: await enter(say.askLinkName(), {
      current: last?.name ?? `calendar${taken > 0 ? taken + 1 : ""}`,
      problemOf: (name) => (LINK_NAME.test(name) ? undefined : say.badName()),
    }),
    url: await enter(say.askLink(), { secret: true, problemOf }),
  });
  const link = await enterAccount(settings, ask, checkLink);
  if (link) settings.change([[["calendar", "links", link.name, "secret_url"], link.url]]);
}

async function connectAccount(settings: Settings, server?: string): Promise<void> {
  async function ask(last: Partial<Account> = settings.config.calendar): Promise<Account> {
    const url = server ?? (await enter(say.askServer(), { current: last.url, problemOf }));
    const user = await enter(say.askUser(), { current: last.user });
    // A saved password never follows to another server.
    const current = url === last.url ? last.password : undefined;
    return { url, user, password: await enter(say.askPassword(), { secret: true, current }) };
  }
  const names: string[] = [];
  const account = await enterAccount(settings, ask, (typed) => checkAccount(typed, (found) => names.push(...found)));
  if (!account) return;
  const labels = Object.fromEntries(names.map((name) => [name, harmless(name)]));
  const usual = names.length > 1 ? await choose(say.askDefault(), labels) : names[0];
  settings.change(Object.entries({ ...account, default: usual }).map(([key, value]) => [["calendar", key], value]));
}

export async function connect(settings: Settings): Promise<void> {
  const kinds = { link: say.link(), icloud: "iCloud", fastmail: "Fastmail", other: say.otherServer() };
  const kind = await choose(say.askKind(), kinds);
  await (kind === "link" ? connectLink(settings) : connectAccount(settings, SERVERS[kind]));
}
