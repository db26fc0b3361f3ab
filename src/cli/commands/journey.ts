import { type Command, Option } from "commander";
import { isPrivate } from "../../access/policy.ts";
import type { App, Cli } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { formatTime } from "../../base/time.ts";
import type { Settings } from "../../config/settings.ts";
import { confirm } from "../../console/confirm.ts";
import { wholeNumber } from "../../console/options.ts";
import { examples, print, printJson, printList } from "../../console/output.ts";
import { CHANGE_STATUSES, type Change, type ChangeStatus, type Edit, type Journey } from "../../store/journey.ts";
import { readableDiff, withoutWrittenSecrets } from "../../store/journey-edits.ts";
import { say } from "../messages.ts";

interface Options {
  kind?: string;
  status?: ChangeStatus;
  limit: number;
  before?: number;
  json?: boolean;
  yes?: boolean;
}

const toJson = ({ atMs, sessionId, edits: _, ...change }: Change) => ({
  ...change,
  time: new Date(atMs),
  session: sessionId,
});

function withoutSecrets(edit: Edit, { secrets }: Settings): Edit {
  const { path, before, after } = withoutWrittenSecrets(edit);
  return { path, before: before && secrets.mask(before), after: after && secrets.mask(after) };
}

const YES = ["-y, --yes", "do not ask, even if an event's guests may be told"] as const;

async function reverse(journey: Journey, verb: "undo" | "redo", id: number, yes?: boolean): Promise<Change> {
  const question = await journey.questionBefore(verb, id);
  if (question) await confirm(question, yes);
  return journey[`${verb}Anywhere`](id);
}

export function register(program: Command, cli: Cli): void {
  const withJourney = (work: (app: App) => void | Promise<void>): Promise<void> =>
    cli.withApp((app) => {
      for (const each of app.extensions.all) each.noticeEdits?.();
      return work(app);
    });
  const group = program
    .command("journey")
    .description("show the timeline of what Limpet learned and changed")
    .addHelpText("after", examples("journey", "journey --kind skill", "journey show 12", "journey approve 12"));

  group
    .command("list", { isDefault: true })
    .description("list changes, newest first")
    .option("--kind <kind>", "only these, such as memory, skill, job or settings")
    .addOption(new Option("--status <status>", "only these").choices(CHANGE_STATUSES))
    .option("--limit <count>", "how many", wholeNumber, 50)
    .option("--before <id>", "only older ones than this", wholeNumber)
    .option("--json", "print JSON")
    .action(({ kind, status, limit, before, json }: Options) =>
      withJourney(({ store, settings }) => {
        const changes = store.journey.list({ kind, status, limit, beforeId: before });
        if (json) return printJson(changes.map(toJson));
        printList(changes, {}, say.noChanges(), {
          id: (change) => change.id,
          time: (change) => formatTime(change.atMs, settings.config.timezone),
          kind: (change) => change.kind,
          subject: ({ subject, audience }) => (isPrivate(audience) ? subject : `${subject} of ${audience}`),
          status: (change) => change.status,
          summary: (change) => change.summary,
        });
      }),
    );
  group
    .command("show")
    .description("show a change with its reason, source session and diff")
    .argument("<id>", "its number", wholeNumber)
    .option("--json", "print JSON")
    .action((id: number, { json }: Options) =>
      withJourney(({ store, settings }) => {
        const change = store.journey.require(id);
        const edits = change.edits.map((edit) => withoutSecrets(edit, settings));
        if (json) return printJson({ ...toJson(change), edits });
        print(`${change.summary}\n${formatTime(change.atMs, settings.config.timezone)}, ${change.status}`);
        if (change.reason) print(say.changeReason({ reason: change.reason }));
        if (change.heldFor) print(say.changeHeld({ cause: change.heldFor }));
        if (change.sessionId) print(say.changeSession({ id: change.sessionId }));
        print(`\n${readableDiff(edits)}`);
      }),
    );
  for (const [verb, done] of [
    ["approve", say.approved],
    ["reject", say.rejected],
  ] as const)
    group
      .command(verb)
      .description(`${verb} a pending change`)
      .argument("<id>", "its number", wholeNumber)
      .addOption(new Option(...YES).hideHelp(verb === "reject"))
      .action((id: number, { yes }: Options) =>
        withJourney(async ({ store: { journey } }) => {
          const isRedo = verb === "approve" && journey.require(id).status === "undone";
          print(done({ id, summary: (isRedo ? await reverse(journey, "redo", id, yes) : journey[verb](id)).summary }));
        }),
      );

  program
    .command("undo")
    .description("take back a change that `limpet journey` lists")
    .argument("[id]", "its number; by default the latest", wholeNumber)
    .option(...YES)
    .addHelpText("after", examples("undo", "undo 12"))
    .action((given: number | undefined, { yes }: Options) =>
      withJourney(async ({ store: { journey } }) => {
        const id = given ?? journey.list({ status: "applied", limit: 1 })[0]?.id;
        if (id === undefined) throw new UserError(say.nothingToUndo());
        print(say.undone({ id, summary: (await reverse(journey, "undo", id, yes)).summary }));
      }),
    );
  program
    .command("redo")
    .description("take back an undo")
    .argument("<id>", "the number of the change that was undone", wholeNumber)
    .option(...YES)
    .addHelpText("after", examples("redo 12"))
    .action((id: number, { yes }: Options) =>
      withJourney(async ({ store }) =>
        print(say.redone({ id, summary: (await reverse(store.journey, "redo", id, yes)).summary })),
      ),
    );
}
