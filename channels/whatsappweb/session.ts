import { existsSync } from "node:fs";
import { join } from "node:path";
import { withDeadline } from "../../src/base/abort.ts";
import { rootCause } from "../../src/base/errors.ts";
import { readText, writeWhole } from "../../src/base/files.ts";
import { routingAgent } from "../../src/base/proxy.ts";
import { ChannelError, type Host } from "../contract.ts";
import { tooSlow } from "../http.ts";
import { say as common } from "../messages.ts";
import type { Connection } from "../socket/connection.ts";
import type { Account, Baileys, Socket } from "./baileys.ts";
import { say } from "./messages.ts";

export const SESSION_PREFIX = "session-";
const VERSION_DEADLINE_MS = 10_000;
const REPLACED_WAIT_MS = 60_000;
const CLOSED = { unlinked: 401, banned: 403, replaced: 440, restart: 515 };
const KEY_DUMP = /^((Closing|Opening|Removing old closed) session:|Session already closed)$/;

/** WhatsApp ends the connection on which a code was scanned, and expects a new one. */
export class Restart extends ChannelError {}

let isConsoleFiltered = false;

/** libsignal prints whole sessions, private keys included, and a service's output is kept. */
function keepKeysOffConsole(): void {
  if (isConsoleFiltered) return;
  isConsoleFiltered = true;
  for (const level of ["info", "warn"] as const) {
    const print = console[level];
    console[level] = (...parts) => (typeof parts[0] === "string" && KEY_DUMP.test(parts[0])) || print(...parts);
  }
}

/** One link to a phone: a folder with the device's keys. */
export class Session {
  readonly folder: string;

  constructor(
    private readonly baileys: Baileys,
    private readonly host: Pick<Host, "folder" | "log">,
    name: string,
    private readonly apiUrl?: string,
  ) {
    this.folder = join(host.folder(), SESSION_PREFIX + encodeURIComponent(name));
  }

  /** Nothing until a phone has scanned its code. */
  get account(): Account | undefined {
    return JSON.parse(readText(join(this.folder, "creds.json")) || "{}").me;
  }

  /** `spare` is chosen when it is linked, and is no setting, so that no edit can open a person's own chats. */
  has(mark: "spare" | "unlinked"): boolean {
    return existsSync(join(this.folder, mark));
  }

  mark(mark: "spare" | "unlinked"): void {
    writeWhole(join(this.folder, mark), "");
  }

  /** The socket lasts as long as `connection`, and fails it when it closes. */
  async connect({ signal, fail }: Connection): Promise<Socket> {
    const { baileys, host, apiUrl, folder } = this;
    keepKeysOffConsole();
    const { state: auth } = await baileys.useMultiFileAuthState(folder);
    // WhatsApp turns away a client whose version is some months old.
    const where = apiUrl
      ? { waWebSocketUrl: `${apiUrl.replace(/^http/, "ws")}/ws/chat` }
      : await withDeadline(signal, VERSION_DEADLINE_MS, tooSlow, async (signal) => ({
          version: (await baileys.fetchLatestWaWebVersion({ signal })).version,
        }));
    signal.throwIfAborted();
    const socket = baileys.makeWASocket({
      ...where,
      auth,
      // Its log names everyone who writes to the number.
      logger: host.log.child({}, { level: "silent" }),
      browser: ["Limpet", "Chrome", "1"],
      fetchAgent: routingAgent("https"),
      emitOwnEvents: false,
      // Or the phone would stop ringing for new messages.
      markOnlineOnConnect: false,
      syncFullHistory: false,
    });
    signal.addEventListener("abort", () => {
      socket.ev.flush();
      void socket.end(undefined);
    });
    socket.ev.on("creds.update", () => {
      try {
        // Baileys would write it in place, and a crash then would cost the link.
        writeWhole(join(folder, "creds.json"), JSON.stringify(auth.creds, baileys.BufferJSON.replacer), 0o600);
      } catch (error) {
        fail(error);
      }
    });
    socket.ev.on("connection.update", ({ connection, lastDisconnect }) => {
      if (connection === "close") fail(failureOf(lastDisconnect?.error));
    });
    return socket;
  }
}

export class Unlinked extends ChannelError {
  constructor() {
    super("fatal", say.unlinked());
  }
}

/** For an error of Baileys, which has WhatsApp's reason as an HTTP status. */
export function failureOf(error: unknown): ChannelError {
  const status = Object(error).output?.statusCode;
  if (status === CLOSED.unlinked) return new Unlinked();
  if (status === CLOSED.banned) return new ChannelError("fatal", say.banned());
  if (status === CLOSED.replaced) return new ChannelError("transient", say.replaced(), REPLACED_WAIT_MS);
  const problem = say.closed({ reason: Object(rootCause(error)).message ?? common.noReason() });
  return new (status === CLOSED.restart ? Restart : ChannelError)("transient", problem);
}
