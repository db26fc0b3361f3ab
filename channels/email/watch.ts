import type { ImapFlow } from "imapflow";
import { DAY_MS } from "../../src/base/duration.ts";
import { ChannelError, type Host } from "../contract.ts";
import { holdConnection } from "../socket/connection.ts";
import { say } from "./messages.ts";
import { failureOf, openInbox } from "./servers.ts";
import type { EmailSettings } from "./settings.ts";

// A pairing code may have been sent just before the first start. Older mail was not meant for the assistant.
const FIRST_LOOK_BACK_MS = 15 * 60_000;
/** A mail that is moved back to the inbox gets a new UID, and the gateway knows it for a repeat only for 30 days. */
const RECOGNISED_MS = 29 * DAY_MS;

/** UIDs count only within one `validity`. When the server renumbers, reading goes on from `arrivedMs`. */
interface Cursor {
  validity?: string;
  uid: number;
  arrivedMs: number;
}

export interface Arrival {
  /** Names the mail for `download`. */
  ref: string;
  headers: Buffer;
  bytes: number;
  arrivedMs: number;
  source(maxBytes: number): Promise<Buffer | undefined>;
}

export async function fetchSource(client: ImapFlow, uid: number, maxLength: number): Promise<Buffer | undefined> {
  const found = await imap(client.fetchOne(uid, { source: { start: 0, maxLength } }, { uid: true }));
  return found ? found.source : undefined;
}

const imap = <Result>(command: Promise<Result>): Promise<Result> =>
  command.catch((error: unknown) => {
    throw failureOf("imap", error);
  });

/** Hands over each new mail in order. The cursor passes a mail only once `take` has resolved. */
export function watchInbox(
  settings: EmailSettings,
  host: Host,
  take: (mail: Arrival) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const key = `cursor ${settings.address}`;
  const save = (cursor: Cursor): void => host.state.set(key, JSON.stringify(cursor));
  const load = (): Cursor => JSON.parse(host.state.get(key) ?? "");

  async function readNew(client: ImapFlow, validity: string): Promise<void> {
    const cursor = load();
    const isNumbered = cursor.validity === validity;
    // SINCE counts in days, of the server's time zone.
    const query = isNumbered ? { uid: `${cursor.uid + 1}:*` } : { since: new Date(cursor.arrivedMs - DAY_MS) };
    const uids = await imap(client.search(query, { uid: true }));
    if (!uids) throw new ChannelError("transient", say.notListed());
    // `N:*` also matches the newest mail when its UID is below N.
    for (const uid of uids.filter((each) => !isNumbered || each > cursor.uid).sort((a, b) => a - b)) {
      const found = await imap(client.fetchOne(uid, { headers: true, size: true, internalDate: true }, { uid: true }));
      if (found === false || !found.headers) continue;
      const arrivedMs = new Date(found.internalDate ?? Date.now()).getTime();
      if (!isNumbered && arrivedMs < cursor.arrivedMs) continue;
      const source = (maxBytes: number) => fetchSource(client, uid, maxBytes);
      const isMovedBack = arrivedMs <= cursor.arrivedMs && arrivedMs < Date.now() - RECOGNISED_MS;
      if (!isMovedBack)
        await take({ ref: `${validity}/${uid}`, headers: found.headers, bytes: found.size ?? 0, arrivedMs, source });
      save({ validity, uid, arrivedMs: Math.max(arrivedMs, load().arrivedMs) });
    }
  }

  return holdConnection(signal, async (connection) => {
    if (!host.state.get(key)) save({ uid: 0, arrivedMs: Date.now() - FIRST_LOOK_BACK_MS });
    const { client, validity } = await openInbox(settings, connection.signal);
    client.on("close", () => connection.fail(new ChannelError("transient", say.lost())));
    let reading = readNew(client, validity);
    client.on("exists", () => {
      reading = reading.then(() => readNew(client, validity));
      reading.catch(connection.fail);
    });
    await reading;
    host.connected();
  });
}
