import { type Command, Option } from "commander";
import { formatAddress } from "../../../channels/address.ts";
import type { Cli } from "../../app/feature.ts";
import { formatTime } from "../../base/time.ts";
import { audienceOption, wholeNumber } from "../../console/options.ts";
import { examples, print, printJson, printList } from "../../console/output.ts";
import type { Logged } from "../../store/entries.ts";
import { type Audience, TERMINAL_ORIGIN } from "../../store/origin.ts";
import type { Session } from "../../store/sessions.ts";
import { deleteSession } from "./deletion.ts";
import { formatEntry } from "./history.ts";
import { say } from "./messages.ts";
import { openMemory } from "./open.ts";
import { formatHit } from "./search.ts";

interface Options {
  audience: Audience;
  kind?: string;
  limit: number;
  offset: number;
  json?: boolean;
}

const dateOf = (atMs: number | null): Date | null => (atMs === null ? null : new Date(atMs));

const toJson = ({ id, kind, origin, audience, title, summary, rating, startedMs, updatedMs, endedMs }: Session) => ({
  id,
  kind,
  chat: formatAddress(origin),
  audience,
  title,
  summary,
  rating,
  started: new Date(startedMs),
  updated: new Date(updatedMs),
  ended: dateOf(endedMs),
});

/** What is kept for quotes repeats the message, with the keys that fetch its files from the platform. */
const exported = (entry: Logged): Logged => (entry.type === "user" ? { ...entry, quotable: undefined } : entry);

export function register(program: Command, cli: Cli): void {
  const group = program
    .command("sessions")
    .description("list, read, search, export and delete conversations")
    .addHelpText(
      "after",
      examples(
        "sessions list",
        "sessions search boiler repair",
        "sessions export 3fa9 > chat.json",
        "sessions delete 3fa9",
      ),
    );

  group
    .command("list", { isDefault: true })
    .description("list sessions, the most recently used first")
    .addOption(
      new Option("--kind <kind>", "only these").choices(["chat", "job", "import", "subagent", "review", "flush"]),
    )
    .option("--limit <count>", "how many", wholeNumber, 50)
    .option("--offset <count>", "how many to skip", wholeNumber, 0)
    .option("--json", "print JSON")
    .action(({ kind, limit, offset, json }: Options) =>
      cli.withFeature(openMemory, ({ history, settings }) => {
        const sessions = history.list({ kinds: kind ? [kind] : undefined, limit, offset });
        if (json) return printJson(sessions.map(toJson));
        printList(sessions, {}, say.noSessions(), {
          id: (session) => session.id,
          updated: (session) => formatTime(session.updatedMs, settings.config.timezone),
          kind: (session) => session.kind,
          chat: (session) => formatAddress(session.origin),
          title: (session) => session.title ?? session.opening,
        });
      }),
    );

  const write = (id: string, asJson?: boolean): Promise<void> =>
    cli.withFeature(openMemory, ({ history, settings }) => {
      const session = history.require(id);
      if (asJson) return printJson({ ...toJson(session), entries: [...history.entries(session.id)].map(exported) });
      print(`# ${session.title ?? "Session"} (${session.id}, ${formatAddress(session.origin)})`);
      if (session.summary) print(`\n${session.summary}`);
      for (const entry of history.entries(session.id)) {
        const text = formatEntry(entry, settings.config.timezone);
        if (text) print(`\n${text}`);
      }
    });
  group
    .command("show <id>")
    .description("print a session as Markdown; the start of its id is enough")
    .option("--json", "print JSON")
    .action((id: string, { json }: Options) => write(id, json));
  group
    .command("export <id>")
    .description("print a session with every entry of its log, as JSON")
    .action((id: string) => write(id, true));

  group
    .command("search <words...>")
    .description("search all history, memory, the archive and summaries")
    // A query is plain text, even if it starts with a dash.
    .allowUnknownOption()
    .addOption(audienceOption())
    .option("--limit <count>", "how many", wholeNumber, 10)
    .option("--json", "print JSON")
    .action((words: string[], { audience, limit, json }: Options) =>
      cli.withFeature(openMemory, async ({ search, people }) => {
        const { signal } = new AbortController();
        const timezone = people.readers.zoneAt(TERMINAL_ORIGIN);
        const { hits } = await search.find({ text: words.join(" "), audience, limit, signal, timezone });
        if (!json) return print(hits.map((hit) => formatHit(hit, timezone)).join("\n\n") || say.nothingFound());
        printJson(hits.map(({ atMs, sessionId, ...hit }) => ({ session: sessionId, time: dateOf(atMs), ...hit })));
      }),
    );

  group
    .command("delete <id>")
    .description("delete a session for good, with its attachments and saved results")
    .action((id: string) =>
      cli.withFeature(openMemory, async ({ history, extensions }) => {
        const session = history.require(id);
        await deleteSession({ extensions }, history, session.id, new AbortController().signal);
        print(say.sessionDeleted({ id: session.id }));
      }),
    );
}
