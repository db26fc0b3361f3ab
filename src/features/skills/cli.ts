import type { Command } from "commander";
import type { Cli } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { printable } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { saysYes } from "../../console/confirm.ts";
import { examples, print, printJson, printList, printTable, warn } from "../../console/output.ts";
import type { Change } from "../../store/journey.ts";
import { readableDiff } from "../../store/journey-edits.ts";
import { type Candidate, describeCandidate, inspect, inspectInstalled, install, remove } from "./install.ts";
import { manifestText, skippedNotice } from "./loader.ts";
import { say } from "./messages.ts";
import { openSkills } from "./open.ts";
import { searchRepositories } from "./repositories.ts";
import { shortDescription } from "./skill-index.ts";
import { marksOf, type Skills } from "./skills.ts";

interface Options {
  json?: boolean;
  yes?: boolean;
  force?: boolean;
  off?: boolean;
  reject?: boolean;
}

export function register(program: Command, cli: Cli): void {
  const command = program
    .command("skills")
    .description("list, search, install and remove skills, and approve or roll back changes to them")
    .addHelpText(
      "after",
      examples(
        "skills list",
        "skills search spreadsheet",
        "skills install ./pdf-tools",
        "skills install https://example.com/skills.git#pdf",
        "skills rollback pdf",
      ),
    );
  const add = (
    usage: string,
    description: string,
    work: (skills: Skills, args: string[], options: Options) => void | Promise<void>,
  ) => {
    const sub = command.command(usage).description(description);
    return sub.action(() => cli.withFeature(openSkills, ({ skills }) => work(skills, sub.args, sub.opts())));
  };
  const withConsent = (sub: Command) =>
    sub.option("-y, --yes", "do not ask, unless a line looks dangerous").option("--force", "do not ask even then");

  add("list", "list the skills, best ranked first", (skills, _, options) => list(skills, options)).option(
    "--json",
    "print JSON",
  );
  add("search <words...>", "search your skills, and the repositories in skills.repositories", find).option(
    "--json",
    "print JSON",
  );
  add("show <name|change>", "print a skill, or a change's diff", (skills, [which = ""]) => {
    const skill = skills.loader.find(which, "private");
    if (!skill && /^\d+$/.test(which)) printChange(skills.versions.pick(which, "pending"));
    else print(printable(manifestText((skill ?? skills.require(which, "private")).folder).trimEnd()));
  });
  withConsent(
    add(
      "install <source>",
      "from a folder, a git URL, URL#FOLDER or a name that search found; an installed skill's name updates it",
      async (skills, [source = ""], options) => offer(skills, await inspect(skills, source), options),
    ),
  );
  add("remove <name>", "remove a skill; rollback brings it back", (skills, [name = ""]) =>
    printDone(remove(skills, name)),
  );
  add("history [name]", "list the changes, with their reasons", (skills, [name], options) =>
    printChanges(skills, skills.versions.history(name), options, say.noChangesInShell()),
  ).option("--json", "print JSON");
  add("rollback <name|change>", "undo a change, or a skill's latest", (skills, [which = ""]) =>
    print(say.undidInShell({ summary: skills.versions.undo(which).summary })),
  );
  add("lock <name>", "make changes to a skill wait for approval", (skills, [name = ""], { off }) => {
    skills.setLocked(name, !off);
    print(off ? say.unlockedNamed({ name }) : say.lockedNamed({ name }));
  }).option("--off", "unlock it");
  withConsent(
    add("approve [name|change]", "apply a waiting change, or list them; or pin an edited skill anew", approve),
  )
    .option("--reject", "turn the change down")
    .option("--json", "print the list as JSON");
}

function list(skills: Skills, { json }: Options): void {
  for (const skill of skills.loader.broken()) warn(skippedNotice(skill));
  const rows = skills.list("private");
  if (json) printJson(rows.map(({ lastUsedMs: _, changedMs: __, ...row }) => row));
  else
    printTable(rows, {
      name: ({ name }) => name,
      source: marksOf,
      uses: ({ uses }) => uses,
      rating: ({ rating }) => rating?.toFixed(1),
      description: (skill) => shortDescription(skill, 70),
    });
}

async function find(skills: Skills, words: string[], options: Options): Promise<void> {
  const query = words.join(" ");
  const { offers, problems } = await searchRepositories(skills, query);
  for (const problem of problems) warn(problem);
  const rows = [
    ...skills.search(query, "private").map(({ name, description, source }) => ({ name, description, source })),
    ...offers.map(({ name, description, origin }) => ({ name, description, source: printable(origin) })),
  ];
  printList(rows, options, say.noMatch(), {
    name: ({ name }) => name,
    source: ({ source }) => source,
    description: (skill) => shortDescription(skill, 70),
  });
}

async function approve(skills: Skills, [which]: string[], options: Options): Promise<void> {
  const { versions, app } = skills;
  const waiting = versions.pending();
  if (which === undefined) return printChanges(skills, waiting, options, say.noneWaiting());
  const installed =
    waiting.some(({ subject }) => subject === which) || options.reject ? undefined : inspectInstalled(skills, which);
  if (installed) return offer(skills, installed, options);
  const change = versions.pick(which, "pending");
  if (options.reject) return print(say.rejected({ id: app.store.journey.reject(change.id).id }));
  printChange(change);
  printDone(app.store.journey.approve(change.id));
}

async function offer(skills: Skills, candidate: Candidate, { yes, force }: Options): Promise<void> {
  const { name, dangers, edits } = candidate;
  if (edits.length === 0) return print(say.upToDate({ name }));
  print(describeCandidate(candidate));
  const isAgreed = force || (yes ? dangers.length === 0 : await saysYes(say.askInstall({ name })));
  if (!isAgreed) throw new UserError(dangers.length > 0 ? say.heldForReview({ name }) : say.notAgreed({ name }));
  printDone(install(skills, candidate));
  const [notice] = skills.copies.update(name);
  if (notice) print(notice);
  else if (skills.loader.find(name, "private")?.source === "workspace") warn(say.shadowed());
}

const printDone = ({ summary, id }: Change): void => print(say.doneInShell({ summary, id }));

const printChange = ({ id, status, summary, reason, edits }: Change): void =>
  print(printable(`${say.changeInShell({ id, status, summary, reason: reason ?? "" })}\n${readableDiff(edits)}`));

function printChanges(skills: Skills, changes: Change[], options: Options, whenEmpty: Message): void {
  const rows = changes.map(({ id, atMs, subject, status, summary, reason, sessionId }) => {
    return { id, time: new Date(atMs).toISOString(), name: subject, status, summary, reason, session: sessionId };
  });
  printList(rows, options, whenEmpty, {
    change: ({ id }) => id,
    time: ({ time }) => formatTime(Date.parse(time), skills.app.settings.config.timezone),
    status: ({ status }) => status,
    what: ({ summary }) => summary,
    why: ({ reason }) => reason,
    session: ({ session }) => session,
  });
}
