import { randomBytes } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { withOwnSignal } from "../../src/base/abort.ts";
import { textOf } from "../../src/base/errors.ts";
import { ChannelError, type Scanned, type Scanning } from "../contract.ts";
import { holdConnection } from "../socket/connection.ts";
import type { Baileys } from "./baileys.ts";
import { say } from "./messages.ts";
import { userOf } from "./parse.ts";
import { Restart, SESSION_PREFIX, Session } from "./session.ts";

const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

/** Each link has a new name, so one that fails leaves the last alone, and a running gateway sees one that works. */
export async function link(apiUrl: string | undefined, scanning: Scanning, signal: AbortSignal): Promise<Scanned> {
  const baileys = await scanning.importExtra<Baileys>("whatsappweb");
  const whose = await scanning.choose(say.askWhose(), { own: say.ownNumber(), spare: say.spareNumber() });
  const name = `link${randomBytes(4).toString("hex")}`;
  const session = new Session(baileys, scanning, name, apiUrl);

  const logIn = (): Promise<void> =>
    withOwnSignal(signal, (stop, finish) =>
      holdConnection(stop, async (connection) => {
        (await session.connect(connection)).ev.on("connection.update", ({ qr, connection: state }) => {
          if (qr) scanning.show(qr);
          if (state === "open") finish(undefined);
        });
      }),
    );
  try {
    await logIn().catch((error: unknown) => (error instanceof Restart ? logIn() : Promise.reject(error)));
    signal.throwIfAborted();
  } catch (error) {
    remove(session.folder);
    throw new ChannelError("permanent", say.notScanned({ problem: textOf(error) }));
  }

  if (whose === "spare") session.mark("spare");
  for (const other of readdirSync(scanning.folder()))
    if (other.startsWith(SESSION_PREFIX) && other !== SESSION_PREFIX + name) remove(join(scanning.folder(), other));
  return { credentials: { session: name }, owner: whose === "own" ? userOf(session.account?.id) : undefined };
}
