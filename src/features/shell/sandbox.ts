import type { Logger } from "pino";
import type { Finding } from "../../../channels/contract.ts";
import { may } from "../../access/policy.ts";
import { whileAllowed } from "../../access/revocation.ts";
import { askToShare } from "../../access/sharing.ts";
import type { ApprovalRequest, JobGrant, Run } from "../../agent/tool.ts";
import { UserError } from "../../base/errors.ts";
import { joined } from "../../base/messages.ts";
import { isTooShortToMask } from "../../config/secrets.ts";
import type { Settings } from "../../config/settings.ts";
import type { Audience } from "../../store/origin.ts";
import { BACKENDS, type BackendKind } from "./backends/table.ts";
import { checkSettings, isSecret } from "./check.ts";
import { fileError, LARGEST_FILE_BYTES, readScript, removeScript, TOO_LARGE, writeScript } from "./files.ts";
import { Output } from "./output.ts";
import { covers, type Reach, reachOf, wantedBy } from "./reach.ts";
import { Runner, TimedOut } from "./runner.ts";
import { remotePath } from "./skill-copies.ts";
import { realPath } from "./view.ts";

/** Linux takes no longer argument than 128 KiB. */
const LONGEST_COMMAND_BYTES = 100_000;
const FILE_TIMEOUT_MS = 300_000;
/** A text that was too long for the model, with the session that it came from. */
const SAVED_TEXT = /^\.saved\/[a-z]+-([\w-]+)-\d+\.txt$/;

export interface ExecOptions {
  signal: AbortSignal;
  timeoutMs: number;
  /** Variables that an owner has given this job, whoever reads its reports. */
  secrets?: string[];
  /** Who may come to read the result. */
  audience: Audience;
  /** It has been through `approvalFor`, and so gets the mounts and variables that it names. */
  isApproved?: boolean;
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
   * What the owner must agree to before `exec`, which itself never asks.
   * Throws for a command that may not run at all.
   */
  async approvalFor(command: string, audience: Audience, job?: JobGrant): Promise<ApprovalRequest | undefined> {
    await refuseUnfit(command, this.settings);
    const toRun = await this.approvalToRun(command, job?.commands ?? []);
    const wanted = wantedBy(command, this.settings.config, audience).filter((name) => !job?.secrets.includes(name));
    if (wanted.length === 0) return toRun;
    const toShare = askToShare(this.settings, audience, wanted, command);
    return toRun ? { reason: joined([toRun.reason, toShare.reason], " "), action: command } : toShare;
  }

  /** `granted` adds to `terminal.allow`. */
  private async approvalToRun(command: string, granted: string[]): Promise<ApprovalRequest | undefined> {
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

  /** Rejects on abort, for a ruinous command, when it loses a right, and if the back end cannot start. */
  async exec(command: string, options: ExecOptions): Promise<ExecResult> {
    const { signal, timeoutMs, secrets = [], audience, output = new Output(this.settings.secrets) } = options;
    await refuseUnfit(command, this.settings);
    const kind = await this.runner.kind();
    const { config } = this.settings;
    const agreed = options.isApproved ? wantedBy(command, config, audience) : [];
    const reach = reachOf(config, audience, agreed);
    const variables = this.valuesOf([...reach.variables, ...secrets]);
    const env = { TZ: config.timezone, ...variables };
    const isAllowed = (): boolean => {
      const { network, backend } = this.settings.config.terminal;
      return (
        covers(reachOf(this.settings.config, audience, agreed), reach) &&
        Object.keys(variables).every((name) => this.settings.variable(name) !== undefined) &&
        (network || !config.terminal.network) &&
        (!kind.exposes || backend === config.terminal.backend)
      );
    };
    const status = await whileAllowed(this.settings, isAllowed, signal, (signal) =>
      this.runner.run(kind, { command, env, signal, timeoutMs, onOutput: output.add }, reach),
    ).catch((error) => {
      if (!(error instanceof TimedOut)) throw error;
    });
    const text = output.text();
    const { hintsFor } = await import("./hints.ts");
    const hints = hintsFor(command, text, status !== 0, {
      terminal: this.settings.config.terminal,
      confined: !kind.exposes && !kind.remote,
      isPrivate: may.seePrivate(audience),
      withheld: (name) => !(name in env) && isSecret(this.settings, name),
    });
    return { output: text, exitCode: status ?? 124, timedOut: status === undefined, hints };
  }

  /** A relative path starts at the working folder. An attachment is outside text in later sessions too, and marks them. */
  async readFile(path: string, run: Run): Promise<Buffer> {
    const reach = reachOf(this.settings.config, run.origin.audience);
    const output = await this.transfer(path, readScript(path, this.runner.view(reach)), run.signal, reach);
    const end = output.indexOf(0);
    const keptAs = output.toString("utf8", 0, end);
    const savedBy = SAVED_TEXT.exec(keptAs)?.[1];
    if (savedBy) run.reach.noteReadFrom(savedBy);
    else if (keptAs.startsWith("inbox/")) run.reach.noteRead("outside");
    return output.subarray(end + 1);
  }

  /** Makes the folders that lead to it. */
  async writeFile(path: string, data: Buffer | string, signal: AbortSignal, audience: Audience): Promise<void> {
    const input = Buffer.from(data);
    if (input.length > LARGEST_FILE_BYTES) throw new UserError(`${path} ${TOO_LARGE}.`);
    const reach = reachOf(this.settings.config, audience);
    await this.transfer(path, writeScript(path, this.runner.view(reach), input.length), signal, reach, { input });
  }

  /** Removes a file from the working folder: the one on this machine, and the remote one if that is in use. */
  async removeFile(path: string, signal: AbortSignal, audience: Audience): Promise<void> {
    const { chosen } = this.runner;
    for (const kind of chosen.remote ? [BACKENDS.local, chosen] : [BACKENDS.local])
      await this.transfer(path, removeScript(path), signal, reachOf(this.settings.config, audience), { kind });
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

  private valuesOf(names: string[]): Record<string, string> {
    const env: Record<string, string> = {};
    for (const name of names) {
      const value = this.settings.variable(name);
      if (value !== undefined && !isTooShortToMask(name, value)) env[name] = value;
    }
    return env;
  }

  private async transfer(
    path: string,
    command: string,
    signal: AbortSignal,
    reach: Reach,
    { input, kind }: { input?: Buffer; kind?: BackendKind } = {},
  ): Promise<Buffer> {
    if (!/^[^\0]{1,4096}$/.test(path)) throw new UserError("A path must have 1 to 4096 characters, and no NUL.");
    const chunks: Buffer[] = [];
    const onOutput = (chunk: Buffer) => void chunks.push(chunk);
    const launch = { command, env: {}, input, signal, timeoutMs: FILE_TIMEOUT_MS, onOutput };
    const status = await this.runner.run(kind ?? (await this.runner.kindForFiles()), launch, reach);
    if (status !== 0) throw fileError(path, status, Buffer.concat(chunks));
    return Buffer.concat(chunks);
  }
}

async function refuseUnfit(command: string, { secrets }: Settings): Promise<void> {
  const mask = secrets.findMask(command);
  if (mask) throw new UserError(`Not run: ${mask} stands where a secret was. Use its variable instead.`);
  if (Buffer.byteLength(command) > LONGEST_COMMAND_BYTES)
    throw new UserError(`A command may have ${LONGEST_COMMAND_BYTES} bytes. Write a longer script to a file.`);
  if (command.includes("\0")) throw new UserError("A command cannot hold a NUL character.");
  const ruin = (await import("./ruinous.ts")).ruinOf(command);
  if (ruin) throw new UserError(`Refused: this command ${ruin}. No setting or approval allows it.`);
}
