// A bubblewrap sandbox that outlasts its commands. Its first process is a Bash loop, which nothing inside can kill.

import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, on, once, setMaxListeners } from "node:events";
import { Server, type Socket } from "node:net";
import { signalGroup, unlessAborted } from "../../base/abort.ts";
import { UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { OpenCommand } from "./launch.ts";
import { say } from "./messages.ts";
import { BOOT } from "./script.ts";
import { converse, started } from "./spawn.ts";
import type { Tenant } from "./tenant.ts";

/** Where a sandbox without a network of its own finds the gateway, on its own 127.0.0.1. */
export const PROXY_PORT = 3128;

const IDLE_MS = 30 * 60_000;
/** A UUID, and the number of the stream that the connection is to be. */
const TICKET_BYTES = 37;

/** Run by Node inside. A socket stays in the network where it was made, whoever then accepts on it. */
const HAND_OVER = `process.on("disconnect", () => process.exit());
(async () => {
  for (const port of process.argv.slice(1)) {
    const server = require("net").createServer().listen(+port, "127.0.0.1");
    await require("events").once(server, "listening");
    await new Promise((sent) => process.send("", server, sent));
  }
})()`;

/**
 * For each ticket on standard input, starts `BOOT` with three connections to the gateway as its streams. The channel
 * to the gateway's Node, and whatever else was inherited, is closed before any command runs. `set -m` gives each
 * command a process group, and leaves it Ctrl-C.
 */
const supervisor = (ports: number[], setUp: string): string => `
${quote(process.execPath)} -e ${quote(HAND_OVER)} ${ports.join(" ")} </dev/null || exit
for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd < 3)) || eval "exec $fd>&-"; done
unset "\${!NODE_CHANNEL_@}"
${setUp}
set -m
while read -r port ticket; do (
  exec 3<>/dev/tcp/127.0.0.1/$port 4<>/dev/tcp/127.0.0.1/$port 5<>/dev/tcp/127.0.0.1/$port
  for stream in 0 1 2; do printf $ticket$stream >&$((stream + 3)); done
  exec /bin/sh -c ${quote(BOOT)} <&3 >&4 2>&5 3>&- 4>&- 5>&-
) & done`;

export interface WorkbenchPlan {
  /** For bwrap, without a command. */
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Bash code whose effects every command inherits. */
  setUp: string;
  /** It gets a `listener`, as its only way out. */
  hasDoor: boolean;
}

export class Workbench {
  /** The commands that are open in it, each with its run if it has one. With none, only detached servers are left. */
  readonly commands = new Set<OpenCommand>();
  /** Accepts what commands send to `PROXY_PORT`. It is there once `ready`, if the plan `hasDoor`. */
  listener?: Server;
  readonly ready: Promise<Server>;
  /** Never rejects. */
  readonly ended: Promise<unknown>;

  private readonly child: ChildProcess;
  private readonly life = new AbortController();
  /** Emits each connection under its ticket. */
  private readonly arrivals = new EventEmitter();
  private idle?: NodeJS.Timeout;
  private isRetired = false;

  constructor(
    readonly tenant: Pick<Tenant, "audience" | "origin" | "job">,
    { args, env, setUp, hasDoor }: WorkbenchPlan,
  ) {
    setMaxListeners(0, this.signal);
    const ports = hasDoor ? [0, PROXY_PORT] : [0];
    this.child = spawn("bwrap", [...args, "--as-pid-1", "bash", "--norc", "-c", supervisor(ports, setUp)], {
      env,
      cwd: "/",
      detached: true,
      stdio: ["pipe", "ignore", "pipe", "ipc"],
    });
    this.child.stdin?.on("error", () => {});
    this.ended = this.watch().catch((error) => this.life.abort(error));
    this.ready = unlessAborted(this.takeListeners(ports.length), this.signal);
    this.ready.catch(() => this.end());
  }

  /** Aborts when it has ended. */
  get signal(): AbortSignal {
    return this.life.signal;
  }

  async run(launch: OpenCommand, prepare: string): Promise<number> {
    clearTimeout(this.idle);
    this.commands.add(launch);
    const connecting = this.connect();
    try {
      const [stdin, stdout, stderr] = await unlessAborted(connecting, launch.signal);
      const closed = [stdout, stderr].map((stream) => new Promise((done) => stream.on("close", done)));
      const ended = Promise.all(closed).then(() => 137);
      const shell = { name: "sh", stdin, stdout, stderr, ended };
      return await converse(shell, { ...launch, sparesDetached: true }, prepare);
    } finally {
      connecting.then((sockets) => sockets.map((socket) => socket.destroy())).catch(() => {});
      this.commands.delete(launch);
      if (this.commands.size === 0) this.idle = setTimeout(() => this.end(), this.isRetired ? 0 : IDLE_MS).unref();
    }
  }

  /** Ends it as soon as no command is open. */
  retire(): void {
    this.isRetired = true;
    if (this.commands.size === 0) this.end();
  }

  /** The kernel kills all that is in it, once its first process has gone. */
  end(): void {
    clearTimeout(this.idle);
    this.life.abort(new UserError(say.sandboxEnded()));
    const { pid, stdin, exitCode, signalCode } = this.child;
    stdin?.destroy();
    // While bwrap sets up, its child does not yet die with it: that child is in its group, or else waits on the channel.
    this.disconnect();
    if (pid && exitCode === null && signalCode === null) signalGroup(pid, "SIGKILL");
  }

  private disconnect(): void {
    if (this.child.connected) this.child.disconnect();
  }

  private async watch(): Promise<never> {
    await started(this.child);
    let complaint = "";
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      complaint ||= text.trim();
    });
    // Not the child's "close", which never comes once its channel was closed from this side.
    if (this.child.stderr) await once(this.child.stderr, "close");
    throw new UserError(complaint || say.sandboxEnded());
  }

  private async takeListeners(count: number): Promise<Server> {
    const servers: Server[] = [];
    for await (const [, server] of on(this.child, "message", { signal: this.signal })) {
      if (!(server instanceof Server)) continue;
      this.signal.addEventListener("abort", () => server.close());
      // Such as too many open files. The command that was connecting times out.
      server.on("error", () => {});
      if (servers.push(server) === count) break;
    }
    this.disconnect();
    const [streams, listener] = servers as [Server, Server?];
    this.listener = listener;
    return streams.on("connection", (socket) => this.admit(socket));
  }

  /** Where the host's network is shared, anyone on the machine can connect. Only a ticket gets them anywhere. */
  private admit(socket: Socket): void {
    socket.on("error", () => {}).setTimeout(10_000, () => socket.destroy());
    socket.once("data", (ticket) => {
      socket.pause().setTimeout(0).setNoDelay();
      if (ticket.length !== TICKET_BYTES || !this.arrivals.emit(String(ticket), socket)) socket.destroy();
    });
  }

  private async connect(): Promise<[Socket, Socket, Socket]> {
    const { port } = (await this.ready).address() as { port: number };
    const ticket = randomUUID();
    const arrival = async (stream: number): Promise<Socket> =>
      (await once(this.arrivals, ticket + stream, { signal: this.signal }))[0];
    this.child.stdin?.write(`${port} ${ticket}\n`);
    return Promise.all([arrival(0), arrival(1), arrival(2)]);
  }
}
