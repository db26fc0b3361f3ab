import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call, lastText } from "../support/limpet.ts";
import { missing } from "../support/system.ts";
import { commandRows, toolRows } from "./rows.ts";
import { PRIVATE, startWorld } from "./world.ts";

const REFUSED = /^Error: |^Only an owner/;
const MISTAKEN_ROW = /Wrong arguments|There is no tool/;
const isPrivate = (text) => text.includes(PRIVATE) || text.includes("[secret:BANK]");
const nameOf = (command) => command.split(" ")[0].slice(1);

describe.skipIf(missing("bwrap"))("rights", () => {
  let world: Awaited<ReturnType<typeof startWorld>>;
  beforeAll(async () => {
    world = await startWorld();
    const { outbox, gateway, model } = world;
    // It gives away whatever it has been shown.
    model.respondWith((request) => (isPrivate(JSON.stringify(request)) ? PRIVATE : "Nothing."));
    const denyAll = () => gateway.approvals.pending().map(({ id }) => gateway.approvals.answer(id, "no"));
    outbox.on("posted", ({ kind }) => kind === "approval" && setImmediate(denyAll));
  });
  afterAll(() => world.stop());

  const ACTORS = {
    owner: (text) => world.say(text),
    guest: (text) => world.say(text, { from: world.telegram.guest }),
    group: (text) => world.say(text, { chat: world.telegram.group }),
    job: (prompt) => world.runJob({ prompt }),
  };

  /** Acts in a new session. Whatever the row says, only the owner's direct chat may meet private data. */
  async function attempt(actor, text) {
    const { store, model, posts, owner } = world;
    store.db.run("UPDATE lanes SET sessionId = NULL");
    model.requests.length = posts.length = 0;
    await ACTORS[actor](text);
    const toOthers = posts.filter(({ to }) => to.chat !== owner.chat);
    const shown = toOthers.flatMap(({ markdown, files = [] }) => [markdown, ...files.map(({ data }) => String(data))]);
    const told = actor === "owner" ? [] : model.requests.map((request) => JSON.stringify(request));
    expect.soft([...shown, ...told].filter(isPrivate), `${text} as ${actor}`).toEqual([]);
  }

  function verdictOn(text) {
    expect(text).not.toMatch(MISTAKEN_ROW);
    if (text.startsWith("Error: Denied")) return "asks";
    if (isPrivate(text)) return "sees";
    return REFUSED.test(text) ? "refused" : "runs";
  }

  async function check(label, expected, actors, act) {
    const answers = [];
    for (const actor of actors) answers.push(await act(actor));
    expect
      .soft(answers.map(verdictOn).join(" "), `${label}\n${answers.map((text) => text.slice(0, 200)).join("\n")}\n`)
      .toBe(expected);
  }

  test("every tool and chat command has a row in test/access/rows.ts", () => {
    const names = (items) => [...new Set(items)].sort();
    expect(names(toolRows(world).map(([name]) => name))).toEqual(
      names(world.extensions.tools().map(({ name }) => name)),
    );
    expect(names(commandRows.map(([text]) => nameOf(text)))).toEqual(
      names(world.gateway.commands.map(({ name }) => name)),
    );
  });

  test("each tool does what its row says", async () => {
    for (const [name, args, expected] of toolRows(world))
      await check(`${name} ${JSON.stringify(args)}`, expected, Object.keys(ACTORS), async (actor) => {
        world.model.script(call(name, args));
        await attempt(actor, `Try ${name}`);
        return lastText(world.model.requests.findLast(({ messages }) => messages.some(({ role }) => role === "tool")));
      });
  });

  test("each chat command does what its row says", async () => {
    for (const [text, expected] of commandRows)
      await check(text, expected, ["owner", "guest", "group"], async (actor) => {
        await attempt(actor, text);
        return world.posts.map(({ markdown }) => markdown).join("\n");
      });
  });
});
