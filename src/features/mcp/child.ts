import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import type { Logger } from "pino";
import { signalGroup } from "../../base/abort.ts";
import { ExplainedError, messageOf } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { keepEnd } from "../../base/text.ts";
import { say } from "./messages.ts";

const GRACE_MS = 1000;
const STDERR_CHARS = 500;
/** Its input closes when Limpet dies, even by SIGKILL. It then ends the process group `$0`. */
const WATCHDOG = 'read _; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0"';

export interface Program {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

/** A stdio server in a process group of its own. The SDK's transport ends only the first process, often a wrapper. */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server is gone, once it is. */
  ending?: Message;
  private child?: ChildProcessWithoutNullStreams;
  private closed?: Promise<void>;
  private readonly closing = new AbortController();

  constructor(
    private readonly program: Program,
    private readonly log: Logger,
  ) {}

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.program;
    const child = spawn(command, args, { cwd, env: { ...getDefaultEnvironment(), ...env }, detached: true });
    if (child.pid) {
      this.child = child;
      this.closed = this.supervise(child, child.pid);
    }
    await once(child, "spawn").catch((error) => {
      throw new ExplainedError(say.cannotStart({ command, folder: cwd, cause: messageOf(error) }));
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.closed;
  }

  private async supervise(child: ChildProcessWithoutNullStreams, group: number): Promise<void> {
    const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, String(group)], {
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    }).on("error", (error) => this.log.warn(`No watchdog: ${error.message}`));
    let stderr = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.log.debug(text.trimEnd());
      stderr = keepEnd(stderr + text, STDERR_CHARS);
    });
    // Writing to a server that has died fails, and its exit says more.
    child.stdin.on("error", () => {});
    this.readMessages(child);
    child.once("exit", () => this.closing.abort());
    const gone = new Promise((resolve) => child.once("close", resolve));

    await once(this.closing.signal, "abort");
    child.stdin.end();
    signalGroup(group, "SIGTERM");
    await Promise.race([gone, once(AbortSignal.timeout(GRACE_MS), "abort")]);
    signalGroup(group, "SIGKILL");
    watchdog.kill();
    for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
    await gone;
    const [signal, output] = [child.signalCode, ` ${stderr}`.trimEnd()];
    this.ending ??= signal ? say.killed({ signal, output }) : say.exited({ status: String(child.exitCode), output });
    this.onclose?.();
  }

  private readMessages({ stdout }: ChildProcessWithoutNullStreams): void {
    const buffer = new ReadBuffer();
    stdout.on("data", (chunk: Buffer) => {
      try {
        buffer.append(chunk);
      } catch {
        this.ending = say.hugeMessage();
        this.closing.abort();
      }
      for (;;)
        try {
          const message = buffer.readMessage();
          if (!message) return;
          this.onmessage?.(message);
        } catch (error) {
          this.log.debug(`Skipped a line of output: ${messageOf(error)}`);
        }
    });
  }
}
