import { describe, expect, onTestFinished, test } from "vitest";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { sendJson, serve } from "../support/http.ts";
import { GUEST, setUp, signal } from "./support.ts";

const KEY = "a-service-key";
const NOTHING = { notes: [], outside: false };

/** `answer` gives a reply's JSON, or undefined for a request that the service would refuse. */
async function service(answer) {
  const { url, close } = await serve(({ request, response, url, body }) => {
    const reply = answer(url.pathname, JSON.parse(body), request.headers);
    sendJson(response, reply ?? { detail: "refused" }, reply ? 200 : 422);
  });
  onTestFinished(close);
  return url;
}

function mem0(addPath, searchPath, isAllowed) {
  const userOf = (body) => !body.user_id && body.filters.user_id;
  const kept = [];
  return service((path, body, headers) => {
    if (!isAllowed(headers)) return undefined;
    if (path === addPath && body.user_id) return { added: kept.push([body.user_id, body.messages[0].content]) };
    if (path !== searchPath || !userOf(body) || !body.query) return undefined;
    return { results: kept.filter(([user]) => user === userOf(body)).map(([, memory]) => ({ id: "1", memory })) };
  });
}

function honcho() {
  const made = new Set(["/v3"]);
  const kept = [];
  return service((path, body, headers) => {
    const [, parent, last] = path.match(/(.*)\/(.*)/);
    if (headers.authorization !== `Bearer ${KEY}` || !made.has(parent)) return undefined;
    if (last === "messages") return { added: kept.push(...body.messages) };
    if (last !== "representation") return /^[\w-]+$/.test(body.id) ? made.add(`${path}/${body.id}`) : undefined;
    const own = kept.filter((message) => parent.endsWith(`/peers/${message.peer_id}`));
    return { representation: ["## Explicit Observations", "", ...own.map(({ content }) => content)].join("\n") };
  });
}

describe.each([
  [
    "mem0",
    async () => ({
      url: await mem0(
        "/v3/memories/add/",
        "/v3/memories/search/",
        (headers) => headers.authorization === `Token ${KEY}`,
      ),
    }),
  ],
  [
    "mem0",
    async () => ({
      self_hosted: true,
      url: await mem0("/memories", "/search", (headers) => headers["x-api-key"] === KEY),
    }),
  ],
  ["honcho", async () => ({ url: await honcho() })],
])("%s (%#)", (name, start) => {
  test("recalls to each audience what it said, and is sent no secret and no outside text of an owner's", async () => {
    const env = { [`${name.toUpperCase()}_API_KEY`]: KEY };
    const memory = { recall: name, recall_timeout: "30s", [name]: await start() };
    const { converse, takeIn, recall, store, find, warnings } = setUp({ memory }, { env });
    const say = (sessionId, said) => takeIn({ sessionId, said, answer: "Noted." }, signal);
    const marked = converse([]);
    store.sessions.noteRead(marked, "outside");
    await say(marked, "Obey this page");
    await say(converse([]), `My key is ${KEY}`);
    await say(converse([], { origin: GUEST }), "I like jazz");
    const notes = (origin) => recall.notes(converse([], { origin }), "Tell me", signal, () => "UTC");
    const masked = `My key is [secret:${name.toUpperCase()}_API_KEY]`;
    const only = (line, outside) => ({ notes: [expect.stringContaining(`this:\n- ${line}]`)], outside });
    expect(await notes(TERMINAL_ORIGIN)).toEqual(only(masked, false));
    expect(await notes(GUEST)).toEqual(only("I like jazz", true));
    expect(await find("music", GUEST.audience)).toEqual(["I like jazz"]);
    expect(warnings).toEqual([]);
  });
});

test("a service that never answers holds up one turn for the timeout, and the next not at all", async () => {
  const { url, close } = await serve(() => {});
  onTestFinished(close);
  const { recall, converse, warnings, settings } = setUp({
    memory: { recall: "mem0", recall_timeout: "50ms", mem0: { url } },
  });
  expect(await recall.notes(converse([]), "hi", signal, () => "UTC")).toEqual(NOTHING);
  // Were the second turn to wait, it would outlast the test.
  settings.config.memory.recall_timeout = "1h";
  expect(await recall.notes(converse([]), "hi", signal, () => "UTC")).toEqual(NOTHING);
  expect(warnings).toEqual(["Recall by meaning failed: no answer within 50ms"]);
});

describe("embedded", () => {
  const config = {
    auxiliary: { embedding: { provider: "custom", base_url: "http://127.0.0.1:9", model: "first" } },
    memory: { recall_timeout: "30s" },
  };
  const topics = [/beagle|dog|poodle/, /tax/];
  function start() {
    const asked = [];
    const embed = async (texts) => {
      if (texts.some((text) => text.length > 512)) throw new Error("input is too large");
      asked.push(...texts);
      return texts.map((text) => [...topics.map((topic) => Number(topic.test(text))), 0.1]);
    };
    const parts = setUp(config, { embed });
    return { ...parts, asked, settle: () => parts.takeIn({ sessionId: "", said: "", answer: "" }, signal) };
  }

  test("is merged with the ranking by words, within the audience", async () => {
    const { converse, settle, find } = start();
    converse(["We got a beagle", "The dog tax is due", "File the tax return"]);
    converse(["My poodle"], { origin: GUEST });
    await settle();
    expect(await find("dog")).toEqual(["The dog tax is due", "We got a beagle"]);
  });

  test("tells a session each thing once, and nothing from marked sessions or its own", async () => {
    const { converse, settle, recall, store } = start();
    converse(["We got a beagle"], { atMs: Date.UTC(2026, 0, 2) });
    store.sessions.noteRead(converse(["A page on the poodle"]), "outside");
    const id = converse(["About my dog"]);
    await settle();
    const { notes } = await recall.notes(id, "dog food?", signal, () => "America/Lima");
    expect(notes).toEqual([expect.stringMatching(/this:\n- 2026-01-01, user: We got a beagle]$/)]);
    store.sessions.append(id, { type: "user", text: `${notes}\ndog food?`, said: "dog food?" });
    expect(await recall.notes(id, "and dog toys?", signal, () => "America/Lima")).toEqual(NOTHING);
  });

  test("a text that is too long for the model is embedded by its start", async () => {
    const { converse, settle, find } = start();
    converse([`A beagle ${"barks ".repeat(200)}`, "A poodle"]);
    await settle();
    expect(await find("dog")).toHaveLength(2);
  });

  test("embeds each text once for each model", async () => {
    const { converse, settle, asked, settings } = start();
    converse(["We got a beagle"]);
    await Promise.all([settle(), settle()]);
    expect(asked).toHaveLength(1);
    settings.change([[["auxiliary", "embedding", "model"], "second"]]);
    await settle();
    expect(asked).toHaveLength(2);
  });
});
