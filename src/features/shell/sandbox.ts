import type { Logger } from "pino";
import type { Finding } from "../../../channels/contract.ts";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../config/settings.ts";
import type { Audience } from "../../store/origin.ts";
import { checkSettings, isSecret } from "./check.ts";
import { fileError, LARGEST_FILE_BYTES, readScript, TOO_LARGE, writeScript } from "./files.ts";
import { Output } from "./output.ts";
import { Runner, TimedOut } from "./runner.ts";
import { remotePath } from "./skill-copies.ts";
import { realPath } from "./view.ts";

/** Linux takes no longer argument than 128 KiB. */
const LONGEST_COMMAND_BYTES = 100_000;
const FILE_TIMEOUT_MS = 300_000;

export interface ExecOptions {
  signal: AbortSignal;
  timeoutMs: number;
  /** Variables that the command may see, besides `terminal.env`. */
  secrets?: string[];
  /** Who may come to read the result. */
  audience: Audience;
  /** To read the output while the command runs. */
  output?: Output;
}

export interface ExecResult {
  /** Standard output and error, with secrets masked. Of a huge output, the start and the end. */
  output: string;
  /** 124 after a time-out. */
  exitCode: number;
  timedOut: boolean;
  /** Warnings, and the settings that may be behind a failure. */
  hints: string[];
}

export interface CommandApproval {
  reason: string;
  action: string;
  always?(): void;
}

/** Commands and files, on the back end that the settings name at the time. */
export class Sandbox {
  private readonly runner: Runner;

  constructor(
    private readonly settings: Settings,
    log: Logger,
    private readonly skillFolders: () => string[],
  ) {
    this.runner = new Runner(settings, log, skillFolders);
  }

  /**
   * What the owner must agree to before `exec`, which itself never asks. `granted` adds to `terminal.allow`.
   * Throws for a command that may not run at all.
   */
  async approvalFor(command: string, granted: string[] = []): Promise<CommandApproval | undefined> {
    await refuseUnfit(command);
    const { exposes } = await this.runner.kind();
    const { approval, allow } = this.settings.config.terminal;
    if (approval === "never" || (approval === "auto" && !exposes)) return undefined;
    const { entriesFor, isAllowed } = await import("./shell.ts");
    if (isAllowed(command, [...allow, ...granted])) return undefined;
    const entries = entriesFor(command);
    const always = () => {
      for (const entry of entries ?? []) this.settings.append(["terminal", "allow"], entry);
    };
    const reason = exposes ? `This command will run ${exposes}.` : "terminal.approval is set to always ask.";
    return { reason, action: command, ...(entries && { always }) };
  }

  /** Rejects on abort, for a ruinous command, and if the back end cannot start. */
  async exec(command: string, options: ExecOptions): Promise<ExecResult> {
    const { signal, timeoutMs, secrets = [], audience, output = new Output(this.settings.secrets) } = options;
    await refuseUnfit(command);
    const env = this.environment(secrets);
    const kind = await this.runner.kind();
    const launch = { command, env, signal, timeoutMs, onOutput: output.add };
    const status = await this.runner.run(kind, launch, audience).catch((error) => {
      if (!(error instanceof TimedOut)) throw error;
    });
    const text = output.text();
    const { hintsFor } = await import("./hints.ts");
    const hints = hintsFor(command, text, status !== 0, {
      terminal: this.settings.config.terminal,
      confined: !kind.exposes && !kind.remote,
      withheld: (name) => !(name in env) && isSecret(this.settings, name),
    });
    return { output: text, exitCode: status ?? 124, timedOut: status === undefined, hints };
  }

  /** A relative path starts at the working folder. */
  async readFile(path: string, signal: AbortSignal, audience: Audience): Promise<Buffer> {
    return this.transfer(path, readScript(path, this.runner.view(audience), audience), signal, audience);
  }

  /** Makes the folders that lead to it. */
  async writeFile(path: string, data: Buffer | string, signal: AbortSignal, audience: Audience): Promise<void> {
    const input = Buffer.from(data);
    if (input.length > LARGEST_FILE_BYTES) throw new UserError(`${path} ${TOO_LARGE}.`);
    await this.transfer(
      path,
      writeScript(path, this.runner.view(audience), audience, input.length),
      signal,
      audience,
      input,
    );
  }

  /** How commands and file tools name a folder of this machine, such as a skill's. */
  shownPath(hostPath: string): string {
    return this.runner.chosen.remote ? remotePath(hostPath, this.skillFolders()) : realPath(hostPath);
  }

  /** To try a remote back end is to wake a machine, which may cost money. */
  async check(signal: AbortSignal, { triesRemote = true } = {}): Promise<Finding[]> {
    const { remote = false } = this.runner.chosen;
    const backend = triesRemote || !remote ? [await this.runner.check(signal)] : [];
    return [...backend, ...checkSettings(this.settings, remote)];
  }

  /** Ends every command, background ones too. */
  close(): Promise<void> {
    return this.runner.close();
  }

  private environment(granted: string[]): Record<string, string> {
    const { terminal, timezone } = this.settings.config;
    const env: Record<string, string> = { TZ: timezone };
    for (const name of [...terminal.env, ...granted]) {
      const value = this.settings.variable(name);
      if (value !== undefined) env[name] = value;
    }
    return env;
  }

  private async transfer(
    path: string,
    command: string,
    signal: AbortSignal,
    audience: Audience,
    input?: Buffer,
  ): Promise<Buffer> {
    if (!/^[^\0]{1,4096}$/.test(path)) throw new UserError("A path must have 1 to 4096 characters, and no NUL.");
    const chunks: Buffer[] = [];
    const onOutput = (chunk: Buffer) => void chunks.push(chunk);
    const launch = { command, env: {}, input, signal, timeoutMs: FILE_TIMEOUT_MS, onOutput };
    const status = await this.runner.run(await this.runner.kindForFiles(), launch, audience);
    if (status !== 0) throw fileError(path, status, Buffer.concat(chunks));
    return Buffer.concat(chunks);
  }
}

async function refuseUnfit(command: string): Promise<void> {
  if (Buffer.byteLength(command) > LONGEST_COMMAND_BYTES)
    throw new UserError(`A command may have ${LONGEST_COMMAND_BYTES} bytes. Write a longer script to a file.`);
  if (command.includes("\0")) throw new UserError("A command cannot hold a NUL character.");
  const ruin = (await import("./ruinous.ts")).ruinOf(command);
  if (ruin) throw new UserError(`Refused: this command ${ruin}. No setting or approval allows it.`);
}
