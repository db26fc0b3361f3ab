import type { Logger } from "pino";
import type { Finding } from "../../../channels/contract.ts";
import { askToShare } from "../../access/audiences.ts";
import { may } from "../../access/policy.ts";
import { whileAllowed } from "../../access/revocation.ts";
import type { ApprovalRequest, JobGrant, Run } from "../../agent/tool.ts";
import { UserError } from "../../base/errors.ts";
import { joined, type Message, type Text } from "../../base/messages.ts";
import { quote } from "../../base/text.ts";
import { isRecent } from "../../base/time.ts";
import { isTooShortToMask } from "../../config/secrets.ts";
import type { Settings } from "../../config/settings.ts";
import type { Audience } from "../../store/origin.ts";
import { placeholderOf } from "../network/keeper.ts";
import { watchAttachments } from "./attachment-reads.ts";
import { BACKENDS, type BackendKind, isConfined } from "./backends/table.ts";
import { checkSettings, isSecret } from "./check.ts";
import { Executor, TimedOut } from "./executor.ts";
import { fileError, LARGEST_FILE_BYTES, readScript, removeScript, tooLarge, writeScript } from "./files.ts";
import { gitConfigFor, ownersGitConfig, toolsScript } from "./home.ts";
import type { Keyboard } from "./keyboard.ts";
import { say } from "./messages.ts";
import { isNarrower } from "./network/modes.ts";
import { Output } from "./output.ts";
import { covers, rightsOf, wantedBy } from "./rights.ts";
import { remotePath } from "./skill-copies.ts";
import { type Tenant, tenantOf } from "./tenant.ts";
import { realPath, type View, withOwnTmp } from "./view.ts";
import type { Workbenches } from "./workbenches.ts";

/** Linux takes no longer argument than 128 KiB. */
const LONGEST_COMMAND_BYTES = 100_000;
const GIT_CONFIG_KEPT_MS = 60_000;
const FILE_TIMEOUT_MS = 300_000;
/** A text that was too long for the model, with the session that it came from. */
const SAVED_TEXT = /^\.saved\/[a-z]+-([\w-]+)-\d+\.txt$/;

export interface ExecOptions extends Tenant {
  signal: AbortSignal;
  timeoutMs: number;
  /** It has been through `approvalFor`, and so gets the mounts and variables that it names. */
  isApproved?: boolean;
  /** To read the output while the command runs. */
  output?: Output;
  keyboard?: Keyboard;
  /** Gets a way to ask, while the command runs, whether it has read an attachment. */
  onWatch?(hasReadAttachment: () => boolean): void;
}

export interface ExecResult {
  /** Standard output and error, with secrets masked. Of a huge output, the start and the end. */
  output: string;
  /** 124 after a time-out. */
  exitCode: number;
  timedOut: boolean;
  /** Warnings, and the settings that may be behind a failure. */
  hints: Text[];
}

/** Commands and files, on the back end that the settings name at the time. */
export class Sandbox {
  private readonly executor: Executor;
  private gitConfig?: { text: Promise<string>; atMs: number };

  constructor(
    private readonly settings: Settings,
    log: Logger,
    private readonly skillFolders: () => string[],
  ) {
    this.executor = new Executor(settings, log, skillFolders);
  }

  get workbenches(): Workbenches {
    return this.executor.workbenches;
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

  /** Input can make a program do anything, so no entry of `terminal.allow` covers it, and no yes to `command` does. */
  async approvalToType(input: string, command: string, audience: Audience): Promise<ApprovalRequest | undefined> {
    await refuseUnfit(input, this.settings);
    const action = `${command} <<< ${quote(input)}`;
    const wanted = wantedBy(command, this.settings.config, audience);
    const toShare = wanted.length > 0 ? askToShare(this.settings, audience, wanted, action).reason : undefined;
    const reasons = [await this.reasonToAsk(), toShare].filter((reason) => reason !== undefined);
    return reasons.length > 0 ? { reason: joined(reasons, " "), action } : undefined;
  }

  private async reasonToAsk(): Promise<Message | undefined> {
    const { exposes } = await this.executor.kind();
    const { approval } = this.settings.config.terminal;
    if (approval === "never" || (approval === "auto" && !exposes)) return undefined;
    return exposes?.question ?? say.askToRun();
  }

  /** `granted` adds to `terminal.allow`. */
  private async approvalToRun(command: string, granted: string[]): Promise<ApprovalRequest | undefined> {
    const reason = await this.reasonToAsk();
    if (!reason) return undefined;
    const { entriesFor, isAllowed } = await import("./shell.ts");
    if (isAllowed(command, [...this.settings.config.terminal.allow, ...granted])) return undefined;
    const entries = entriesFor(command);
    const always = () => {
      for (const entry of entries ?? []) this.settings.append(["terminal", "allow"], entry);
    };
    return { reason, action: command, ...(entries && { always }) };
  }

  /** Rejects on abort, for a destructive command, when it loses a right, and if the back end cannot start. */
  async exec(command: string, options: ExecOptions): Promise<ExecResult> {
    const { signal, timeoutMs, secrets = [], audience, output = new Output(this.settings.secrets) } = options;
    await refuseUnfit(command, this.settings);
    const kind = await this.executor.kind();
    const { config } = this.settings;
    const agreed = options.isApproved ? wantedBy(command, config, audience) : [];
    const rights = rightsOf(config, audience, agreed);
    const variables = this.valuesOf([...rights.variables, ...secrets]);
    const env = { TZ: config.timezone, ...variables };
    const isAllowed = (): boolean => {
      const { network, backend, credentials } = this.settings.config.terminal;
      return (
        covers(rightsOf(this.settings.config, audience, agreed), rights) &&
        Object.keys(variables).every((name) => this.settings.variable(name) !== undefined) &&
        Object.entries(variables).every(([name, value]) => !(name in credentials) || value === placeholderOf(name)) &&
        !isNarrower(network, config.terminal.network) &&
        (!kind.exposes || backend === config.terminal.backend)
      );
    };
    const folder = this.executor.folderOf(audience);
    const prepare = isConfined(kind) ? toolsScript(folder, await this.gitConfigOf(audience)) : "";
    const keyboard = kind.lacksInput ? undefined : options.keyboard;
    const order = { command, env, prepare, keyboard, timeoutMs, tenant: options, hints: [], onOutput: output.add };
    const hasReadAttachment = watchAttachments(folder);
    options.onWatch?.(hasReadAttachment);
    const status = await whileAllowed(this.settings, isAllowed, signal, (signal) =>
      this.executor.run(kind, { ...order, signal }, rights),
    )
      .catch((error) => {
        if (!(error instanceof TimedOut)) throw error;
      })
      .finally(() => {
        if (hasReadAttachment()) (options.run?.reach ?? options.reach)?.noteRead("outside");
      });
    const text = output.text();
    const { hintsFor } = await import("./hints.ts");
    const hints = hintsFor(command, text, status !== 0, {
      terminal: this.settings.config.terminal,
      confined: isConfined(kind),
      isPrivate: may.seePrivate(audience),
      withheld: (name) => !(name in env) && isSecret(this.settings, name),
    });
    return { output: text, exitCode: status ?? 124, timedOut: status === undefined, hints: [...order.hints, ...hints] };
  }

  /** A relative path starts at the working folder. An attachment is outside text in later sessions too, and marks them. */
  async readFile(path: string, run: Run): Promise<Buffer> {
    const output = await this.transfer(path, (view) => readScript(path, view), run.signal, tenantOf(run));
    const end = output.indexOf(0);
    const keptAs = output.toString("utf8", 0, end);
    const savedBy = SAVED_TEXT.exec(keptAs)?.[1];
    if (savedBy) run.reach.noteReadFrom(savedBy);
    // Nothing tells who wrote any other file, so it counts as it would if a command had printed it.
    else run.reach.noteRead(keptAs.startsWith("inbox/") ? "outside" : "command");
    return output.subarray(end + 1);
  }

  /** Makes the folders that lead to it. */
  async writeFile(path: string, data: Buffer | string, run: Run): Promise<void> {
    const input = Buffer.from(data);
    if (input.length > LARGEST_FILE_BYTES) throw new UserError(tooLarge({ path }));
    await this.transfer(path, (view) => writeScript(path, view, input.length), run.signal, tenantOf(run), { input });
  }

  /** Removes a file from the working folder: the one on this machine, and the remote one if that is in use. */
  async removeFile(path: string, signal: AbortSignal, audience: Audience): Promise<void> {
    const { chosen } = this.executor;
    for (const kind of chosen.remote ? [BACKENDS.local, chosen] : [BACKENDS.local])
      await this.transfer(path, () => removeScript(path), signal, { audience }, { kind });
  }

  /** How commands and file tools name a folder of this machine, such as a skill's. */
  shownPath(hostPath: string): string {
    return this.executor.chosen.remote ? remotePath(hostPath, this.skillFolders()) : realPath(hostPath);
  }

  /** To try a remote back end is to wake a machine, which may cost money. */
  async check(signal: AbortSignal, { triesRemote = true } = {}): Promise<Finding[]> {
    const { remote = false } = this.executor.chosen;
    const backend = triesRemote || !remote ? [await this.executor.check(signal)] : [];
    return [...backend, ...checkSettings(this.settings, remote)];
  }

  /** Ends every command, background ones too. */
  close(): Promise<void> {
    return this.executor.close();
  }

  /** An untrusted group does not learn the owner's name and address. */
  private async gitConfigOf(audience: Audience): Promise<string> {
    if (!may.seePrivate(audience)) return gitConfigFor();
    if (!this.gitConfig || !isRecent(this.gitConfig.atMs, GIT_CONFIG_KEPT_MS))
      this.gitConfig = { text: ownersGitConfig(), atMs: Date.now() };
    return this.gitConfig.text;
  }

  private valuesOf(names: string[]): Record<string, string> {
    const env: Record<string, string> = {};
    for (const name of names) {
      const value = this.settings.variable(name);
      if (value === undefined || isTooShortToMask(name, value)) continue;
      env[name] = name in this.settings.config.terminal.credentials ? placeholderOf(name) : value;
    }
    return env;
  }

  private async transfer(
    path: string,
    script: (view: View) => string,
    signal: AbortSignal,
    tenant: Tenant,
    { input, kind }: { input?: Buffer; kind?: BackendKind } = {},
  ): Promise<Buffer> {
    if (!/^[^\0]{1,4096}$/.test(path)) throw new UserError(say.badPath());
    const chunks: Buffer[] = [];
    const onOutput = (chunk: Buffer) => void chunks.push(chunk);
    const rights = rightsOf(this.settings.config, tenant.audience);
    const chosen = kind ?? (await this.executor.kindForFiles());
    const view = this.executor.view(rights);
    const command = script(chosen.lasts ? withOwnTmp(view) : view);
    const order = { command, env: {}, input, signal, tenant, timeoutMs: FILE_TIMEOUT_MS, onOutput };
    const status = await this.executor.run(chosen, order, rights);
    if (status !== 0) throw fileError(path, status, Buffer.concat(chunks));
    return Buffer.concat(chunks);
  }
}

async function refuseUnfit(command: string, { secrets }: Settings): Promise<void> {
  const mask = secrets.findMask(command);
  if (mask) throw new UserError(say.holdsMask({ mask }));
  if (Buffer.byteLength(command) > LONGEST_COMMAND_BYTES)
    throw new UserError(say.longCommand({ most: LONGEST_COMMAND_BYTES }));
  if (command.includes("\0")) throw new UserError(say.holdsNul());
  const damage = (await import("./destructive.ts")).damageOf(command);
  if (damage) throw new UserError(say.destructive({ damage }));
}
