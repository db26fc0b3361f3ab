import { addAbortListener } from "node:events";
import type { Logger } from "pino";
import type { Finding } from "../../channels/contract.ts";
import { formatDuration } from "../config/duration.ts";
import { messageOf, UserError } from "../config/errors.ts";
import type { Settings } from "../config/settings.ts";
import type { Backend, Launch } from "./backend.ts";
import { BACKENDS, type BackendKind } from "./backends/table.ts";
import { hostView, realPath, type View } from "./view.ts";

const PROBE = { command: "true", env: {}, timeoutMs: 120_000, onOutput: () => {} };

export class TimedOut extends UserError {}

/** Chooses the back end, and sees that whatever runs on it ends. */
export class Runner {
  /** By kind and settings. One that the settings have left stays, as a background command may still use it. */
  private readonly backends = new Map<string, Promise<Backend>>();
  private readonly running = new Map<AbortController, Promise<unknown>>();
  private sandboxWorks = false;
  private closed = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
    private readonly skillFolders: () => string[],
  ) {}

  private get chosen(): BackendKind {
    return BACKENDS[this.settings.config.terminal.backend] as BackendKind;
  }

  view(): View {
    return hostView(this.settings.home, this.settings.config.terminal.mounts, this.skillFolders());
  }

  /** The chosen kind, or the host where no sandbox can be made and the owner can be asked. */
  async kind(): Promise<BackendKind> {
    const problem = await this.sandboxProblem();
    if (problem === undefined) return this.chosen;
    if (this.settings.config.terminal.approval === "never")
      throw new UserError(`No sandbox can be made: ${problem}. ${this.chosen.fix}`);
    return { ...BACKENDS.local, exposes: `${BACKENDS.local.exposes}, since no sandbox can be made` };
  }

  /** The file scripts keep their own bounds, so they need no sandbox. */
  async run(launch: Launch, purpose: "command" | "file" = "command"): Promise<number> {
    const kind = purpose === "file" && (await this.sandboxProblem()) ? BACKENDS.local : await this.kind();
    return this.runOn(kind, launch).catch((error) => {
      if (error instanceof TimedOut || launch.signal.aborted || this.closed) throw error;
      throw new UserError(
        `The ${this.settings.config.terminal.backend} back end failed: ${messageOf(error)}\n${kind.fix}`,
      );
    });
  }

  async check(signal: AbortSignal): Promise<Finding> {
    const { backend, approval } = this.settings.config.terminal;
    const kind = this.chosen;
    try {
      await this.runOn(kind, { ...PROBE, signal });
      return { ok: true, text: `Commands run ${kind.exposes ?? `in the ${backend} back end`}` };
    } catch (error) {
      const asks = backend === "sandbox" && approval !== "never";
      const outcome = asks ? "each command needs your yes and runs unsandboxed on the host" : "commands will fail";
      const cause = backend === "sandbox" ? "No sandbox can be made" : `The ${backend} back end cannot start`;
      return { ok: false, text: `${cause} (${messageOf(error)}), so ${outcome}`, fix: kind.fix };
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const controller of this.running.keys()) controller.abort(new UserError("Limpet is stopping."));
    await Promise.allSettled(this.running.values());
    const closing = [...this.backends.values()].map(async (backend) => (await backend).close?.());
    for (const result of await Promise.allSettled(closing))
      if (result.status === "rejected") this.log.warn({ err: result.reason }, "A command back end did not close");
  }

  /** A failure is tried again each time, so that the fix needs no restart. After one success, a failure is an error. */
  private async sandboxProblem(): Promise<string | undefined> {
    if (this.chosen !== BACKENDS.sandbox || this.sandboxWorks) return undefined;
    try {
      await this.runOn(BACKENDS.sandbox, { ...PROBE, signal: new AbortController().signal });
      this.sandboxWorks = true;
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  private async runOn(kind: BackendKind, launch: Launch): Promise<number> {
    const backend = await this.backendOf(kind);
    launch.signal.throwIfAborted();
    if (this.closed) throw new UserError("Limpet is stopping.");
    const controller = new AbortController();
    const following = addAbortListener(launch.signal, () => controller.abort(launch.signal.reason));
    const timeOut = () => controller.abort(new TimedOut(`No result within ${formatDuration(launch.timeoutMs)}.`));
    const timer = setTimeout(timeOut, Math.min(launch.timeoutMs, 2 ** 31 - 1));
    const result = backend.run({ ...launch, signal: controller.signal });
    this.running.set(controller, result);
    try {
      return await result;
    } catch (error) {
      throw controller.signal.aborted ? controller.signal.reason : error;
    } finally {
      clearTimeout(timer);
      following[Symbol.dispose]();
      this.running.delete(controller);
    }
  }

  private backendOf(kind: BackendKind): Promise<Backend> {
    const { settings, log } = this;
    const context = { settings, log, folder: realPath(settings.home.files), view: () => this.view() };
    const backend = this.backends.get(kind.fix) ?? kind.load().then((make) => make(context));
    this.backends.set(kind.fix, backend);
    return backend;
  }
}
