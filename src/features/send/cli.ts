import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import getStream, { MaxBufferError } from "get-stream";
import { formatAddress } from "../../../channels/address.ts";
import { FILES_PER_MESSAGE } from "../../agent/reply-files.ts";
import { askGateway } from "../../app/control.ts";
import type { App, Cli } from "../../app/feature.ts";
import type { Status } from "../../app/status.ts";
import { UsageError, UserError } from "../../base/errors.ts";
import { tryLock } from "../../base/lock.ts";
import { fromStored, joined } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import { collect } from "../../console/options.ts";
import { examples, print, warn } from "../../console/output.ts";
import { TERMINAL_ORIGIN } from "../../store/origin.ts";
import type { FileToSend, OutboxRow } from "../../store/outbox.ts";
import { deliver } from "../jobs/cli-run.ts";
import { fileToSend } from "./file.ts";
import { say } from "./messages.ts";

const INPUT_AT_MOST = 200_000;
const LOCK_TRIES = 100;
const LOCK_RETRY_MS = 250;

export function register(program: Command, cli: Cli): void {
  program
    .command("send <address> [text]")
    .description(String(say.command()))
    .option("--file <path>", String(say.fileOption()), collect)
    .addHelpText(
      "after",
      examples("send telegram:1001 'The backup is done'", "send 'slack:#blog' Draft --file draft.md"),
    )
    .action(async (address: string, text: string | undefined, { file = [] }: { file?: string[] }) =>
      send(cli, address, text === "-" ? await readInput() : (text ?? ""), file),
    );
}

const readInput = (): Promise<string> =>
  getStream(process.stdin, { maxBuffer: INPUT_AT_MOST }).catch((error: unknown) => {
    throw error instanceof MaxBufferError ? new UsageError(say.tooLong({ most: INPUT_AT_MOST })) : error;
  });

async function send(cli: Cli, address: string, markdown: string, paths: string[]): Promise<void> {
  if (!markdown.trim() && paths.length === 0) throw new UsageError(say.nothingToSend());
  if (paths.length > FILES_PER_MESSAGE) throw new UsageError(say.tooManyFiles({ most: FILES_PER_MESSAGE }));
  const app = cli.openApp();
  try {
    const { address: to } = app.people.resolve(address, TERMINAL_ORIGIN);
    const files = paths.map((path) => read(path, app.settings));
    // A script may pass on anybody's words.
    const id = app.outbox.post({ to, kind: "message", markdown, files, outside: true });
    if (await isLeftToGateway(app, cli)) print(say.queued({ to: formatAddress(to) }));
    else show(app.store.outbox.get(id), formatAddress(to));
  } finally {
    await app.close();
  }
}

/** Without a gateway, it sends what is due itself. Several commands at once take turns. */
async function isLeftToGateway(app: App, cli: Cli): Promise<boolean> {
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    const unlock = tryLock(join(cli.home.root, "gateway.lock"));
    if (unlock)
      return deliver(app)
        .then(() => false)
        .finally(unlock);
    const status = await askGateway<Status>(cli.home, "status");
    if (status) return cli.refreshGateway().then(() => !status.chatOnly);
    await sleep(LOCK_RETRY_MS);
  }
  return false;
}

function read(path: string, settings: Settings): FileToSend {
  const stats = statSync(path, { throwIfNoEntry: false });
  const most = settings.config.limits.attachment_mb;
  if (!stats?.isFile()) throw new UsageError(say.noFile({ path }));
  if (stats.size > most * 2 ** 20) throw new UsageError(say.tooLarge({ path, most }));
  return fileToSend(path, readFileSync(path), settings);
}

function show(row: OutboxRow | undefined, to: string): void {
  const cause = row?.error ? fromStored(row.error) : "";
  if (row?.failed) throw new UserError(say.failed({ to, cause }));
  if (row && row.shownVersion < row.version) warn(joined([say.waits({ to }), cause], " "));
  else print(say.sent({ to }));
}
