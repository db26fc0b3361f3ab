// What the door lets the commands of one lasting sandbox do. It cannot tell them apart, so all that are open count.

import type { IncomingMessage } from "node:http";
import type { Logger } from "pino";
import { isListed } from "../../../access/addresses.ts";
import { type ApprovalRequest, Reach } from "../../../access/reach.ts";
import { textOf, UserError } from "../../../base/errors.ts";
import type { Text } from "../../../base/messages.ts";
import { shorten } from "../../../base/text.ts";
import { isTooShortToMask } from "../../../config/secrets.ts";
import type { Settings } from "../../../config/settings.ts";
import { TERMINAL_ORIGIN } from "../../../store/origin.ts";
import type { Credential, Keeper } from "../../network/keeper.ts";
import type { OpenCommand } from "../launch.ts";
import { say } from "../messages.ts";
import type { Tenant } from "../tenant.ts";
import { isDownload, isPackageIndex } from "./indexes.ts";

const MOST_PROBLEMS = 5;
const MOST_HOSTS_SHOWN = 20;
const COMMAND_CHARS = 300;

/** An open command's dealings with the door. */
interface Visit {
  command: OpenCommand;
  reach: Reach;
  hosts: Set<string>;
  problems: Set<string>;
  /** Its questions come one after another, and none follows a no. */
  questions: Promise<void>;
  /** The host that it is asking about now. */
  awaits?: string;
}

export class CommandKeeper implements Keeper {
  private readonly visits = new Set<Visit>();
  /** For what runs on after its command: only the settings name hosts for it. */
  private readonly ownReach: Reach;
  /** Hosts that answered while no command was open. The next one may read what they sent. */
  private readonly unclaimed = new Map<string, URL>();

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
    { origin, audience }: Tenant,
    /** The variables that this sandbox was given. */
    private readonly variables: string[],
  ) {
    this.ownReach = Reach.apart(settings, origin ?? { ...TERMINAL_ORIGIN, audience });
  }

  /** Counts a command as open during `work`. */
  async attend(command: OpenCommand, work: () => Promise<number>): Promise<number> {
    const { run, reach = run?.reach ?? this.ownReach } = command.tenant;
    const visit: Visit = { command, reach, hosts: new Set(), problems: new Set(), questions: Promise.resolve() };
    for (const url of this.unclaimed.values()) this.record(visit, url);
    this.unclaimed.clear();
    this.visits.add(visit);
    try {
      return await work();
    } finally {
      this.visits.delete(visit);
      const { awaits, hosts } = visit;
      if (awaits) this.tell(visit, say.endedUnanswered({ host: awaits }));
      if (run && hosts.size > 0) command.hints.push(`[Reached: ${[...hosts].slice(0, MOST_HOSTS_SHOWN).join(", ")}]`);
    }
  }

  privateHosts(): string[] {
    return this.ownReach.privateHosts;
  }

  async admit(url: URL, request?: IncomingMessage): Promise<void> {
    const { network } = this.settings.config.terminal;
    if (network === false) throw new UserError(say.networkOff());
    if (this.isOpen(url) || (isPackageIndex(url) && (!request || isDownload(url, request)))) return;
    const visits = [...this.visits];
    const asker =
      visits.findLast(({ command }) => command.tenant.run) ??
      visits.findLast(({ command }) => command.tenant.task?.approve);
    if (!asker) throw new UserError(say.hostUnnamed({ answer: say.nobodyToAsk() }));
    asker.questions = asker.questions.then(() => this.ask(asker, url));
    // Any of them may be the one that waits.
    const paused = visits.reduce((wait, { command }) => command.countdown.pausedFor(wait), asker.questions);
    await paused.catch((error) => Promise.reject(new UserError(say.hostUnnamed({ answer: textOf(error) }))));
  }

  /** Anyone can have an account at an index, so an upload there needs a yes. */
  inspects(url: URL): boolean {
    return isPackageIndex(url) && !this.isOpen(url);
  }

  credentialsFor(url: URL): Credential[] {
    return Object.entries(this.settings.config.terminal.credentials).flatMap(([name, hosts]) => {
      const value = this.variables.includes(name) && isListed(url, hosts) && this.settings.variable(name);
      return value && !isTooShortToMask(name, value)
        ? { name, value, isHostTrusted: this.ownReach.isTrusted(url) }
        : [];
    });
  }

  onReceived(url: URL): void {
    if (this.visits.size === 0) this.unclaimed.set(url.host, url);
    for (const visit of this.visits) this.record(visit, url);
  }

  onProblem(url: URL, problem: Text): void {
    for (const visit of this.visits) this.tell(visit, say.notReached({ host: url.host, problem }));
  }

  /** Whether anything may be sent there without a yes. */
  private isOpen(url: URL): boolean {
    const { network } = this.settings.config.terminal;
    if (network !== "ask" || this.credentialsFor(url).length > 0) return true;
    return this.ownReach.isNamed(url) || [...this.visits].some(({ reach }) => reach.isNamed(url));
  }

  private record({ command, reach, hosts }: Visit, url: URL): void {
    if (hosts.has(url.host)) return;
    if (!isPackageIndex(url) && !reach.isTrusted(url)) reach.noteRead("web");
    reach.noteReached(url);
    hosts.add(url.host);
    const { run, job, task } = command.tenant;
    this.log.info({ session: run?.sessionId, job, task: task?.id }, `A command reached ${url.host}`);
  }

  /** A background command has no result but its output. */
  private tell({ command, problems }: Visit, problem: Text): void {
    if (problems.has(String(problem)) || problems.size >= MOST_PROBLEMS) return;
    problems.add(String(problem));
    if (command.tenant.task) command.onOutput(Buffer.from(`\n[Network: ${problem}]\n`));
    else command.hints.push(say.hintNetwork({ problem }));
  }

  private async ask(visit: Visit, url: URL): Promise<void> {
    const { command, reach } = visit;
    const request = reach.approvalForHost(url, `${url.host}\n${shorten(command.command, COMMAND_CHARS)}`);
    if (!request) return;
    if (!this.visits.has(visit)) throw new UserError("Its command has ended.");
    visit.awaits = url.host;
    try {
      await (command.tenant.run?.ask(request) ?? askForTask(visit, request));
    } finally {
      visit.awaits = undefined;
    }
  }
}

async function askForTask({ command: { tenant, signal }, reach }: Visit, request: ApprovalRequest): Promise<void> {
  if (!(await tenant.task?.approve?.(request, `task ${tenant.task.id}`, signal))) throw new UserError(say.hostDenied());
  if (request.covers) reach.noteApproved(request.covers);
}
