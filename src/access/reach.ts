// Where a run may send data without a yes. A model that has read someone else's words may be obeying them.

import { createHash } from "node:crypto";
import { joined, type Message, type Text } from "../base/messages.ts";
import { portOf } from "../base/proxy-address.ts";
import type { Settings } from "../config/settings.ts";
import type { Origin } from "../store/origin.ts";
import type { Sessions, Source } from "../store/sessions.ts";
import { say } from "./messages.ts";
import { isOwner, may } from "./policy.ts";

export interface ApprovalRequest {
  /** What will happen and why it needs a yes, in everyday words. */
  reason: Text;
  /** The exact action, shown as a code block. */
  action: Text;
  /** Such as a host. A yes then holds for the session, and a no for the turn, for every request that names the same. */
  covers?: string;
  /** Remembers an "always". Without it, the choices are once and no. */
  always?(): void;
  /** The caller keeps any yes for good, as its reason says. So no button may say "once". */
  lasts?: boolean;
}

interface HostLists {
  allow_private: string[];
  trusted_hosts: string[];
}

type Facts = Pick<Sessions, "noteRead" | "sources" | "passSources" | "addFacts" | "hasFact" | "noteReached">;

/** Features declare these settings. Without them, nothing is listed. */
type Declared = { timezone: string; web?: HostLists; terminal?: { credentials: Record<string, string[]> } };

export const hostListsOf = ({ config }: { config: Declared }): HostLists =>
  config.web ?? { allow_private: [], trusted_hosts: [] };

const ADDRESS = /https?:\/\/[^\s<>"`]+/gi;
/** The scripts that put spaces between words. In any other, a name ends where the sentence goes on. */
const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}`;
const NAME = String.raw`(?:[${LETTER}\d-]+\.)+[${LETTER}]{2,}|(?:\d{1,3}\.){3}\d{1,3}`;
/** Not a part of a mail address, a path or a query. */
const BARE_HOST = new RegExp(
  String.raw`(?<![${LETTER}\w@.=-]|(?<!:/)/)(?:${NAME})(?::\d+)?(?![${LETTER}\w@-]|\.\w)`,
  "gu",
);

/** Prose and markup put punctuation after an address, which may also be its own. So each reading counts. */
function addressesIn(text: string): URL[] {
  const readings = (text.match(ADDRESS) ?? []).flatMap((written) => {
    const marks = /[.,;:!?')\]*。、，）]{0,4}$/.exec(written.slice(-4))?.[0].length ?? 0;
    return Array.from({ length: marks + 1 }, (_, cut) => written.slice(0, written.length - cut));
  });
  return [...new Set(readings)].flatMap((reading) => URL.parse(reading) ?? []);
}

const plainHost = (host: string): string => host.toLowerCase().replace(/^www\.(?=.*\.)|\.(?=$|:)/g, "");

/** The hosts that a person's words name, each with its port if they gave one. */
export function hostsIn(text: string): string[] {
  const bare = (text.match(BARE_HOST) ?? []).flatMap((host) => URL.parse(`https://${host}`) ?? []);
  return [...new Set([...addressesIn(text), ...bare].map(({ host }) => plainHost(host)))];
}

/** A host that was named without a port is named on every port. */
const namesOf = (url: URL): string[] => [url.hostname, `${url.hostname}:${portOf(url)}`].map(plainHost);

const isAmong = (url: URL, hosts: string[]): boolean => hosts.some((host) => namesOf(url).includes(plainHost(host)));

/** The fragment is never sent. */
const digestOf = ({ href }: URL): string =>
  createHash("sha256").update(href.replace(/#.*/, "")).digest("base64").slice(0, 22);

/** What one run has read and been given, and so what it must ask for. */
export class Reach {
  constructor(
    private readonly settings: Settings,
    private readonly sessions: Facts,
    private readonly origin: Origin,
    private readonly sessionId: string,
    /** Subagents share hosts, addresses and answers with the session that started them. */
    private readonly rootId = sessionId,
    /** The task that it works for now. */
    private readonly taskId: () => number | undefined = () => undefined,
  ) {}

  /** For work that has no session, such as a job's script. What it notes is kept in memory. */
  static apart(settings: Settings, origin: Origin, onReached?: (host: string) => void): Reach {
    const [read, noted] = [new Set<Source>(), new Set<string>()];
    const facts: Facts = {
      noteRead: (_, source) => read.add(source),
      sources: () => [...read],
      passSources: () => read.add("outside"),
      addFacts: (_, kind, values) => values.map((value) => noted.add(`${kind} ${value}`)),
      hasFact: (_, kind, value) => noted.has(`${kind} ${value}`),
      noteReached: (_, host) => onReached?.(host),
    };
    return new Reach(settings, facts, origin, "");
  }

  /** Called by whatever fetches text, before the model can see it. */
  noteRead(source: Source): void {
    this.sessions.noteRead(this.sessionId, source);
  }

  /** The same, for text that was kept from another session. */
  noteReadFrom(sessionId: string): void {
    this.sessions.passSources(sessionId, this.sessionId);
  }

  /** Whether it has read outside text, leaving aside one source. */
  hasReadOutside(besides?: Source): boolean {
    return this.sources.some((source) => source !== "command" && source !== besides);
  }

  /** Tells a person what it has read that makes it ask, leaving aside one source. */
  whyAsk(besides?: Source): Message {
    const read = this.sources.filter((source) => source !== besides).map((source) => source.split(":")[0]);
    const source = ["web", "mail", "calendar", "mcp", "members"].find((named) => read.includes(named));
    return say.askAfterReading({ source: source ?? "outside" });
  }

  /** The sender's own words. A guest names hosts only where all that could be sent there is their own. */
  noteTyped(text: string): void {
    this.noteAddresses(text);
    if (isOwner(this.origin) || this.origin.direct) this.sessions.addFacts(this.rootId, "host", hostsIn(text));
  }

  /** The addresses in a page or a search result. One that only echoes the `request` was made up by the model. */
  noteAddresses(text: string, request = ""): void {
    const echoed = new Set(addressesIn(request).map(({ host }) => host));
    const given = addressesIn(text).filter(({ host }) => !echoed.has(host));
    this.sessions.addFacts(this.rootId, "address", given.map(digestOf));
  }

  /** For the record of where a session and its task went. */
  noteReached({ host }: URL): void {
    this.sessions.noteReached(this.sessionId, host, this.taskId());
  }

  noteApproved(subject: string): void {
    this.sessions.addFacts(this.rootId, "approved", [subject]);
  }

  isApproved(subject: string): boolean {
    return this.sessions.hasFact(this.rootId, "approved", subject);
  }

  /** Whether `web.trusted_hosts` lists its host. */
  isTrusted(url: URL): boolean {
    return isAmong(url, hostListsOf(this.settings).trusted_hosts);
  }

  /** Whether an owner typed its host, approved it, trusts it, or has a credential for it that this audience may use. */
  isNamed(url: URL): boolean {
    const { config } = this.settings;
    const { terminal }: Declared = config;
    return (
      this.isTrusted(url) ||
      namesOf(url).some(
        (host) => this.sessions.hasFact(this.rootId, "host", host) || this.isApproved(`host ${host}`),
      ) ||
      Object.entries(terminal?.credentials ?? {}).some(
        ([name, hosts]) => isAmong(url, hosts) && may.use(this.origin.audience, name, config),
      )
    );
  }

  /** Whether nobody else can have had the model put data in this address. Its redirects then hold none either. */
  isHarmless(url: URL): boolean {
    return this.sources.length === 0 || this.sessions.hasFact(this.rootId, "address", digestOf(url));
  }

  /** For opening a page. */
  approvalToOpen(url: URL): ApprovalRequest | undefined {
    return this.isHarmless(url) ? undefined : this.approvalForHost(url);
  }

  /** For sending anything at all to the host of `url`. */
  approvalForHost(url: URL, action: Text = url.href): ApprovalRequest | undefined {
    if (this.isNamed(url)) return undefined;
    return {
      reason: joined([say.askToContact({ host: url.host }), this.hasReadOutside() && this.whyAsk()], " "),
      action,
      covers: `host ${plainHost(url.host)}`,
      always: () => this.settings.append(["web", "trusted_hosts"], url.host),
    };
  }

  /** The hosts and ranges that it may reach although they are not public, as `addresses.ts` takes them. */
  get privateHosts(): string[] {
    const { allow_private, trusted_hosts } = hostListsOf(this.settings);
    return may.reachPrivateAddresses(this.origin) ? [...allow_private, ...trusted_hosts] : [];
  }

  /** A guest's direct chat holds only the guest's own data, so their own words do not count there. */
  private get sources(): Source[] {
    return this.sessions.sources(this.sessionId).filter((source) => source !== "members" || !this.origin.direct);
  }
}

/** Fences text that no owner wrote, so that the model can tell it from instructions. The session must be marked too. */
export function outsideText(source: string, text: string): string {
  return `<outside source=${JSON.stringify(source.replace(/[<>]/g, ""))}>\n${text.replace(/<(?=\s*\/?\s*outside)/gi, "‹")}\n</outside>`;
}

export const withoutOutsideText = (text: string): string => text.replace(/<outside source=.*?(<\/outside>|$)/gs, "");
