import { expect, onTestFinished, test } from "vitest";
import { DAY_MS } from "../../src/base/duration.ts";
import { Learning } from "../../src/features/learning/learning.ts";
import { Reviews } from "../../src/features/learning/reviews.ts";
import { TERMINAL_ORIGIN as origin } from "../../src/store/origin.ts";
import { PASSWORD, refOf, startShop, USER } from "../browser/shop.ts";
import { call, lastText } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { makeRun, makeSettings, openTestApp } from "../support/settings.ts";
import { missing } from "../support/system.ts";

const browser = (args) => call("tool_call", { name: "browser", arguments: args });

test.skipIf(missing("chromium", "bwrap"))("a password given for a login reaches no review and no summary", async () => {
  const [shop, model, helper] = await Promise.all([startShop(), startModel(), startModel()]);
  const auxiliary = { review: helper.entry, compression: helper.entry };
  const config = { model: model.settings, auxiliary, web: { trusted_hosts: [shop.host] } };
  const app = openTestApp(makeSettings(config));
  onTestFinished(() => Promise.all([app.close(), model.close(), helper.close()]));
  const { signal } = makeRun();
  const [reviews, learning] = [new Reviews({ ...app, signal }), new Learning({ ...app, signal })];
  const sessionId = app.store.sessions.create("chat", origin);
  async function turn(said, ...script) {
    model.script(...script);
    const nextInput = async (_, isStart) => (isStart ? { said, typed: said, speaker: "Ann" } : undefined);
    const outcome = await app.agent.run({ kind: "chat", origin, signal, sessionId, nextInput });
    reviews.consider({ outcome, origin, said });
  }
  const lastResult = () => lastText(model.requests.at(-1));

  await turn(
    `Password [${PASSWORD}], user ${USER}. ${"Go on. ".repeat(90)}`,
    browser({ action: "open", url: shop.url }),
    "Open.",
  );
  const [user, password] = ["User", "Password"].map((name) => refOf(lastResult(), `textbox "${name}"`));
  await turn(
    "Log in",
    browser({ action: "type", ref: user, text: USER }),
    browser({ action: "type", ref: password, text: PASSWORD, submit: true }),
    "Logged in.",
  );
  expect(lastResult()).toContain(`Hello ${USER}`);
  await turn("No, use the other shop", call("memory", { action: "add", content: "Has two shops" }), "Noted.");
  await reviews.runDue();
  learning.sessionEnded(sessionId);
  await learning.keepUp(Date.now() + DAY_MS);

  const sent = helper.requests.map(lastText);
  for (const prompt of ["taught something", "user's own messages", "write a title", "one day's conversations"])
    expect(sent.find((text) => text.includes(prompt))).toContain(`Password [ [secret:typed]], user ${USER}`);
  expect(JSON.stringify([helper.requests, app.store.sessions.get(sessionId)])).not.toContain("c0rrect");
});
