import { addAbortListener } from "node:events";
import { DAY_MS, toMs } from "../../../base/duration.ts";
import { UserError } from "../../../base/errors.ts";
import { sha256 } from "../../../base/files.ts";
import { importExtra } from "../../../config/extras.ts";
import type { Backend, BackendContext } from "../backend.ts";
import type { Launch } from "../launch.ts";
import { say } from "../messages.ts";
import { BOOT, bootLine, enter, StartWatch } from "../script.ts";
import { credential, machineName, withGrace } from "./cloud.ts";
import { routeGrpc } from "./grpc-relay.ts";

const FOLDER = "/workspace";
const INPUT_CHUNK_BYTES = 1024 * 1024;

/** The parts of the SDK that are used. It is installed on demand, so its own types are not at hand. */
interface Client {
  apps: { fromName(name: string, options: { createIfMissing: boolean }): Promise<unknown> };
  volumes: { fromName(name: string, options: { createIfMissing: boolean }): Promise<unknown> };
  images: { fromRegistry(tag: string): unknown };
  sandboxes: {
    fromName(app: string, name: string): Promise<Machine>;
    create(app: unknown, image: unknown, options: object): Promise<Machine>;
  };
  close(): void;
}

interface Machine {
  exec(command: string[], options: { mode: "binary"; timeoutMs: number }): Promise<RemoteProcess>;
  detach(): void;
}

interface RemoteProcess {
  stdin: WritableStream<Uint8Array>;
  stdout: ReadableStream<Uint8Array>;
  stderr: { readText(): Promise<string> };
  wait(): Promise<number>;
}

type Sdk = { ModalClient: new (options: { tokenId: string; tokenSecret: string }) => Client };

/** The SDK refuses any other time. */
const wholeSeconds = (ms: number): number => Math.min(Math.ceil(ms / 1000) * 1000, DAY_MS);

const unless = (name: string) => (error: unknown) => {
  if (!(error instanceof Error && error.name === name)) throw error;
  return undefined;
};

/** Modal ends an idle machine for good, so the working folder is a volume, which the next machine gets. */
async function wake(client: Client, context: BackendContext): Promise<Machine> {
  const { modal } = context.settings.config.terminal;
  const network = context.settings.config.terminal.network === true;
  const app = machineName(context, modal.name);
  // A running machine cannot change its image, so other settings name another machine.
  const name = sha256(JSON.stringify([modal, network])).slice(0, 16);
  const create = async () =>
    client.sandboxes.create(
      await client.apps.fromName(app, { createIfMissing: true }),
      client.images.fromRegistry(modal.image),
      {
        name,
        volumes: { [FOLDER]: await client.volumes.fromName(app, { createIfMissing: true }) },
        blockNetwork: !network,
        timeoutMs: DAY_MS,
        idleTimeoutMs: wholeSeconds(toMs(modal.sleep_after)),
      },
    );
  return (
    (await client.sandboxes.fromName(app, name).catch(unless("NotFoundError"))) ??
    (await create().catch(unless("AlreadyExistsError"))) ??
    client.sandboxes.fromName(app, name)
  );
}

async function runOn(machine: Machine, launch: Launch): Promise<number> {
  launch.signal.throwIfAborted();
  // Modal's own limit is a little later than ours. It is what ends the command if Limpet dies.
  const timeoutMs = wholeSeconds(launch.timeoutMs + 5000);
  const remote = await machine.exec(["sh", "-c", BOOT], { mode: "binary", timeoutMs });
  const stdin = remote.stdin.getWriter();
  const cutLifeline = () => stdin.close().catch(() => {});
  const cancelling = addAbortListener(launch.signal, cutLifeline);
  const send = async () => {
    const input = Buffer.concat([Buffer.from(bootLine(launch, enter(FOLDER))), launch.input ?? Buffer.alloc(0)]);
    for (let start = 0; start < input.length; start += INPUT_CHUNK_BYTES)
      await stdin.write(input.subarray(start, start + INPUT_CHUNK_BYTES));
    if (launch.input) await stdin.close();
  };
  const output = new StartWatch(launch.onOutput);
  const receive = async () => {
    for await (const chunk of remote.stdout) output.add(Buffer.from(chunk));
  };
  try {
    // A command that refuses its input ends without reading it, and its status says why.
    const sent = send().catch(cutLifeline);
    const [status, complaint] = await Promise.all([remote.wait(), remote.stderr.readText(), receive(), sent]);
    launch.signal.throwIfAborted();
    if (!output.started) throw new UserError(say.notStarted({ cause: complaint.trim() }));
    return status;
  } finally {
    cancelling[Symbol.dispose]();
    await cutLifeline();
  }
}

export function modalBackend(context: BackendContext): Backend {
  const { settings } = context;
  async function run(launch: Launch): Promise<number> {
    await routeGrpc();
    const { ModalClient } = await importExtra<Sdk>(settings.home, "modal");
    const tokenId = credential(settings, "MODAL_TOKEN_ID");
    const client = new ModalClient({ tokenId, tokenSecret: credential(settings, "MODAL_TOKEN_SECRET") });
    try {
      const machine = await wake(client, context);
      return await runOn(machine, launch).finally(() => machine.detach());
    } finally {
      client.close();
    }
  }
  return { run: (launch) => withGrace(launch.signal, run(launch)) };
}
