import { mkdirSync } from "node:fs";
import type { Logger } from "pino";
import type { Finding } from "../../../channels/contract.ts";
import { workingFolderOf } from "../../access/audiences.ts";
import { may } from "../../access/policy.ts";
import { withOwnSignal } from "../../base/abort.ts";
import { messageOf, textOf, UserError } from "../../base/errors.ts";
import { asDuration, joined, type Message, type Text } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import { failure } from "../../console/findings.ts";
import type { Audience } from "../../store/origin.ts";
import { BACKENDS, type BackendKind, isConfined } from "./backends/table.ts";
import { Countdown } from "./countdown.ts";
import { homeScript } from "./home.ts";
import type { OpenCommand } from "./launch.ts";
import { say } from "./messages.ts";
import { type Rights, rightsOf } from "./rights.ts";
import { skillUploads } from "./skill-copies.ts";
import { hostView, realPath, type View } from "./view.ts";
import { Workbenches } from "./workbenches.ts";

const PROBE = { command: "true", env: {}, timeoutMs: 120_000, onOutput: () => {} };

export type Order = Omit<OpenCommand, "countdown" | "hints"> & { hints?: Text[] };

/** As Node, the C library and `sh` say it. */
const OUT_OF_RESOURCES =
  /\b(EAGAIN|EMFILE|ENFILE|ENOMEM)\b|Resource temporarily unavailable|Cannot (allocate memory|fork)/;

export class TimedOut extends UserError {}
/** It is temporary and no fault of the back end, so it is no reason to do without a sandbox. */
class Exhausted extends UserError {}

/** Chooses the back end, and sees that whatever runs on it ends. */
export class Executor {
  readonly workbenches: Workbenches;
  /** By the function that aborts it. */
  private readonly running = new Map<(reason: Error) => void, Promise<unknown>>();
  private sandboxWorks = false;
  private closed = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
    private readonly skillFolders: () => string[],
  ) {
    this.workbenches = new Workbenches(settings);
  }

  get chosen(): BackendKind {
    return BACKENDS[this.settings.config.terminal.backend];
  }

  view({ audience, mounts }: Rights): View {
    if (this.chosen.remote) return [];
    return hostView(this.settings.home, mounts, this.skillsFor(audience), audience);
  }

  folderOf(audience: Audience): string {
    return realPath(workingFolderOf(this.settings.home, audience));
  }

  /** The chosen kind, or the host where no sandbox can be made and the owner can be asked. */
  async kind(): Promise<BackendKind> {
    const problem = await this.sandboxProblem();
    if (problem === undefined) return this.chosen;
    if (this.settings.config.terminal.approval === "never")
      throw new UserError(joined([say.noSandbox({ cause: problem }), this.chosen.fix]));
    return { ...BACKENDS.local, exposes: { question: say.askToRunUnprotected(), finding: say.runsOnHost() } };
  }

  /** The file scripts keep their own bounds, so they can do without a sandbox. */
  async kindForFiles(): Promise<BackendKind> {
    return (await this.sandboxProblem()) === undefined ? this.chosen : BACKENDS.local;
  }

  async run(kind: BackendKind, order: Order, rights: Rights): Promise<number> {
    const { command, signal, tenant } = order;
    const skills = kind.remote ? this.skillsFor(rights.audience) : [];
    try {
      for await (const upload of skillUploads(command, this.skillFolders(), skills)) {
        const status = await this.launch(kind, { ...PROBE, ...upload, signal, tenant }, rights);
        if (status !== 0) throw new UserError(say.skillNotCopied());
      }
      return await this.launch(kind, order, rights);
    } catch (error) {
      if (error instanceof TimedOut || error instanceof Exhausted || signal.aborted || this.closed) throw error;
      const headline = say.backendFailed({ backend: this.settings.config.terminal.backend, cause: textOf(error) });
      this.log.warn({ err: error }, String(headline));
      throw new UserError(joined([headline, kind.fix]));
    }
  }

  async check(signal: AbortSignal): Promise<Finding> {
    const { backend, approval } = this.settings.config.terminal;
    const kind = this.chosen;
    try {
      await this.probe(kind, signal);
      return { ok: true, text: kind.exposes?.finding ?? say.runsIn({ backend }) };
    } catch (error) {
      if (error instanceof Exhausted) return failure(error, kind.fix);
      const noSandbox = approval === "never" || this.sandboxWorks ? say.noSandboxSoFails : say.noSandboxSoAsks;
      const text = (backend === "sandbox" ? noSandbox : say.cannotStart)({ backend, cause: textOf(error) });
      return { ok: false, text, fix: kind.fix };
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const abort of this.running.keys()) abort(new UserError(say.stopping()));
    await Promise.allSettled(this.running.values());
    await this.workbenches.close();
  }

  /** A failure is tried again each time, so that the fix needs no restart. After one success, a failure is an error. */
  private async sandboxProblem(): Promise<Message | undefined> {
    if (this.chosen !== BACKENDS.sandbox || this.sandboxWorks) return undefined;
    try {
      await this.probe(BACKENDS.sandbox, new AbortController().signal);
      return undefined;
    } catch (error) {
      if (this.closed || error instanceof Exhausted) throw error;
      return textOf(error);
    }
  }

  private async probe(kind: BackendKind, signal: AbortSignal): Promise<void> {
    const rights = { ...rightsOf(this.settings.config, "private"), isOneOff: true };
    await this.launch(kind, { ...PROBE, isProbe: true, signal, tenant: { audience: "private" } }, rights);
    this.sandboxWorks ||= kind === BACKENDS.sandbox;
  }

  /** The owners' own skills may hold private facts. */
  private skillsFor(audience: Audience): string[] {
    return this.skillFolders().filter((folder) => may.seePrivate(audience) || folder !== this.settings.home.ownSkills);
  }

  private async launch(kind: BackendKind, order: Order, rights: Rights): Promise<number> {
    const { settings, log, workbenches } = this;
    const { audience, mounts, isOneOff } = rights;
    if (!kind.remote) mkdirSync(workingFolderOf(settings.home, audience), { recursive: true, mode: 0o700 });
    const folder = this.folderOf(audience);
    const view = () => this.view(rights);
    const variables = [...rights.variables, ...(order.tenant.secrets ?? [])];
    const backend = (await kind.load())({ settings, log, audience, folder, view, workbenches, variables, isOneOff });
    if (this.closed) throw new UserError(say.stopping());
    const prepare = `${isConfined(kind) ? homeScript(folder, mounts, view()) : ""}\n${order.prepare ?? ""}`;
    return withOwnSignal(order.signal, async (signal, abort) => {
      const overdue = () => abort(new TimedOut(say.timedOut({ duration: asDuration(order.timeoutMs) })));
      const countdown = new Countdown(order.timeoutMs, overdue);
      const status = backend.run({ hints: [], ...order, prepare, signal, countdown });
      this.running.set(abort, status);
      try {
        return await status;
      } catch (error) {
        signal.throwIfAborted();
        const cause = messageOf(error);
        throw OUT_OF_RESOURCES.test(cause) ? new Exhausted(say.exhausted({ cause })) : error;
      } finally {
        countdown.cancel();
        this.running.delete(abort);
      }
    });
  }
}
