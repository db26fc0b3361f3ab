import { mkdirSync } from "node:fs";
import type { Logger } from "pino";
import type { Finding } from "../../../channels/contract.ts";
import { workingFolderOf } from "../../access/audiences.ts";
import { may } from "../../access/policy.ts";
import { withDeadline } from "../../base/abort.ts";
import { formatDuration } from "../../base/duration.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import type { Settings } from "../../config/settings.ts";
import { failure } from "../../console/findings.ts";
import type { Audience } from "../../store/origin.ts";
import type { Launch } from "./backend.ts";
import { BACKENDS, type BackendKind } from "./backends/table.ts";
import { say } from "./messages.ts";
import { type Reach, reachOf } from "./reach.ts";
import { skillUploads } from "./skill-copies.ts";
import { hostView, realPath, type View } from "./view.ts";

const PROBE = { command: "true", env: {}, timeoutMs: 120_000, onOutput: () => {} };
const STOPPING = "Limpet is stopping.";

/** As Node, the C library and `sh` say it. */
const OUT_OF_RESOURCES =
  /\b(EAGAIN|EMFILE|ENFILE|ENOMEM)\b|Resource temporarily unavailable|Cannot (allocate memory|fork)/;

export class TimedOut extends UserError {}
/** It passes, and is no fault of the back end, so it is no reason to do without a sandbox. */
class Exhausted extends UserError {}

/** Chooses the back end, and sees that whatever runs on it ends. */
export class Runner {
  /** By the function that aborts it. */
  private readonly running = new Map<(reason: Error) => void, Promise<unknown>>();
  private sandboxWorks = false;
  private closed = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
    private readonly skillFolders: () => string[],
  ) {}

  get chosen(): BackendKind {
    return BACKENDS[this.settings.config.terminal.backend];
  }

  view({ audience, mounts }: Reach): View {
    if (this.chosen.remote) return [];
    return hostView(this.settings.home, mounts, this.skillsFor(audience), audience);
  }

  /** The chosen kind, or the host where no sandbox can be made and the owner can be asked. */
  async kind(): Promise<BackendKind> {
    const problem = await this.sandboxProblem();
    if (problem === undefined) return this.chosen;
    if (this.settings.config.terminal.approval === "never")
      throw new UserError(`No sandbox can be made: ${problem}\n${this.chosen.fix}`);
    return { ...BACKENDS.local, exposes: `${BACKENDS.local.exposes}, since no sandbox can be made` };
  }

  /** The file scripts keep their own bounds, so they can do without a sandbox. */
  async kindForFiles(): Promise<BackendKind> {
    return (await this.sandboxProblem()) === undefined ? this.chosen : BACKENDS.local;
  }

  async run(kind: BackendKind, launch: Launch, reach: Reach): Promise<number> {
    const skills = kind.remote ? this.skillsFor(reach.audience) : [];
    try {
      for await (const upload of skillUploads(launch.command, this.skillFolders(), skills))
        if ((await this.launch(kind, { ...PROBE, ...upload, signal: launch.signal }, reach)) !== 0)
          throw new UserError("A skill could not be copied. The machine needs tar and gzip.");
      return await this.launch(kind, launch, reach);
    } catch (error) {
      if (error instanceof TimedOut || error instanceof Exhausted || launch.signal.aborted || this.closed) throw error;
      const headline = `The ${this.settings.config.terminal.backend} back end failed`;
      this.log.warn({ err: error }, headline);
      throw new UserError(`${headline}: ${messageOf(error)}\n${kind.fix}`);
    }
  }

  async check(signal: AbortSignal): Promise<Finding> {
    const { backend, approval } = this.settings.config.terminal;
    const kind = this.chosen;
    try {
      await this.launch(kind, { ...PROBE, signal }, reachOf(this.settings.config, "private"));
      return { ok: true, text: `Commands run ${kind.exposes ?? `in the ${backend} back end`}` };
    } catch (error) {
      if (error instanceof Exhausted) return failure(error, kind.fix);
      const asks = backend === "sandbox" && approval !== "never" && !this.sandboxWorks;
      const outcome = asks ? "each command needs your yes and runs unsandboxed on the host" : "commands will fail";
      const cause = backend === "sandbox" ? "No sandbox can be made" : `The ${backend} back end cannot start`;
      return { ok: false, text: `${cause} (${messageOf(error)}), so ${outcome}`, fix: kind.fix };
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const abort of this.running.keys()) abort(new UserError(STOPPING));
    await Promise.allSettled(this.running.values());
  }

  /** A failure is tried again each time, so that the fix needs no restart. After one success, a failure is an error. */
  private async sandboxProblem(): Promise<string | undefined> {
    if (this.chosen !== BACKENDS.sandbox || this.sandboxWorks) return undefined;
    try {
      await this.launch(
        BACKENDS.sandbox,
        { ...PROBE, signal: new AbortController().signal },
        reachOf(this.settings.config, "private"),
      );
      this.sandboxWorks = true;
      return undefined;
    } catch (error) {
      if (this.closed || error instanceof Exhausted) throw error;
      return messageOf(error);
    }
  }

  /** The owners' own skills may hold private facts. */
  private skillsFor(audience: Audience): string[] {
    return this.skillFolders().filter((folder) => may.seePrivate(audience) || folder !== this.settings.home.ownSkills);
  }

  private async launch(kind: BackendKind, launch: Launch, reach: Reach): Promise<number> {
    const { settings } = this;
    const { audience } = reach;
    const folder = workingFolderOf(settings.home, audience);
    if (!kind.remote) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const backend = (await kind.load())({ settings, audience, folder: realPath(folder), view: () => this.view(reach) });
    if (this.closed) throw new UserError(STOPPING);
    const overdue = () => new TimedOut(`No result within ${formatDuration(launch.timeoutMs)}.`);
    return withDeadline(launch.signal, launch.timeoutMs, overdue, async (signal, abort) => {
      const status = backend.run({ ...launch, signal });
      this.running.set(abort, status);
      try {
        return await status;
      } catch (error) {
        signal.throwIfAborted();
        const cause = messageOf(error);
        throw OUT_OF_RESOURCES.test(cause) ? new Exhausted(say.exhausted({ cause })) : error;
      } finally {
        this.running.delete(abort);
      }
    });
  }
}
