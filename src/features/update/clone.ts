import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { codeOf, UserError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { say } from "./messages.ts";

/** SQLite may have to be compiled on a small machine. */
const STEP_WITHIN_MS = 3_600_000;
const OUTPUT_CHARS = 3000;

export interface Plan {
  /** The commit that was built last. */
  from: string;
  to: string;
  /** The subjects of the commits that the clone lacks, newest first. */
  news: string[];
}

/** The git clone that Limpet runs from. Nothing that a running Limpet uses changes before `takeSource`. */
export class Clone {
  /** What an update leaves there is of no use to the next. */
  readonly work: string;
  private readonly next: string;

  constructor(private readonly root: string) {
    this.work = join(root, ".update");
    this.next = join(this.work, "next");
  }

  /** Asks the remote. */
  async plan(): Promise<Plan> {
    const folder = this.root;
    await this.git("rev-parse", "HEAD");
    await this.git("rev-parse", "@{upstream}").catch(() => {
      throw new UserError(say.noUpstream({ folder }));
    });
    await this.git("fetch", "--quiet");
    const news = (await this.git("log", "--format=%s", "HEAD..@{upstream}")).split("\n").filter(Boolean);
    if (news.length > 0 && (await this.git("rev-list", "@{upstream}..HEAD")))
      throw new UserError(say.diverged({ folder }));
    const from = readText(join(folder, "dist/current/commit")) || (await this.git("rev-parse", "HEAD"));
    return { from, to: await this.git("rev-parse", news.length > 0 ? "@{upstream}" : "HEAD"), news };
  }

  /** In a second clone, which shares the packages unless it needs others. */
  async build({ from, to }: Plan): Promise<void> {
    if (await this.git("status", "--porcelain", "--untracked-files=no"))
      throw new UserError(say.changed({ folder: this.root }));
    this.clear();
    await this.git("clone", "--quiet", "--shared", "--no-checkout", ".", this.next);
    await run(this.next, "git", "checkout", "--quiet", "--detach", to);
    const needsPackages = await this.git("diff", "--name-only", from, to, "--", "package-lock.json").catch(() => true);
    // Installing builds too, unless npm is set to run no scripts.
    if (needsPackages) await run(this.next, "npm", "ci", "--include=dev", "--no-audit");
    else symlinkSync(join(this.root, "node_modules"), join(this.next, "node_modules"));
    await run(this.next, process.execPath, "scripts/build.mjs", "--if-needed");
  }

  /** Runs a command of the version that was built. */
  runNext(...args: string[]): Promise<string> {
    return run(process.cwd(), process.execPath, join(this.next, "dist/limpet.js"), ...args);
  }

  /** If git refuses, nothing has changed. */
  async takeSource({ to }: Plan): Promise<void> {
    await this.git("merge", "--quiet", "--ff-only", to);
  }

  /** The build is last, so an update that is cut off before then is made again. */
  async takeBuild(): Promise<void> {
    const packages = join(this.next, "node_modules");
    if (lstatSync(packages).isDirectory()) {
      renameSync(join(this.root, "node_modules"), join(this.work, "old"));
      renameSync(packages, join(this.root, "node_modules"));
    }
    await run(this.root, process.execPath, "scripts/build.mjs", "--adopt", this.next);
  }

  clear(): void {
    for (const folder of [this.next, join(this.work, "old")]) rmSync(folder, { recursive: true, force: true });
  }

  private git(...args: string[]): Promise<string> {
    return run(this.root, "git", ...args);
  }
}

/** Resolves to the program's output. Rejects with the end of its complaint. */
async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const child = spawn(program, args, { cwd, stdio: ["ignore", "pipe", "pipe"], timeout: STEP_WITHIN_MS });
  let [output, complaint] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    output += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-OUTPUT_CHARS);
  });
  const [status, signal] = await once(child, "close").catch((error: unknown) => {
    throw codeOf(error) === "ENOENT" ? new UserError(say.notInstalled({ program })) : error;
  });
  if (status === 0) return output.trim();
  const command = [program, ...args].join(" ");
  throw new UserError(say.stepFailed({ command, output: complaint.trim() || String(signal ?? status) }));
}
