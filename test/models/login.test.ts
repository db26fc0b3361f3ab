import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { readLogin, saveLogin } from "../../src/config/logins.ts";
import { Secrets } from "../../src/config/secrets.ts";
import { keepLoginsAlive, loginTo, toEndpoint } from "../../src/models/endpoint.ts";
import { signIn, signOut } from "../../src/models/login/flows.ts";
import { openTerminal } from "../cli/terminal.ts";
import { call, launch, limpet, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { settingsOf, withoutSearch, writeHome } from "../support/settings.ts";
import { endOf, startSignIn } from "../support/sign-in.ts";
import { missing, scratch } from "../support/system.ts";
import { client, results, said, server, user } from "./harness.ts";

const PLAN = { provider: "chatgpt", default: "plan-model" };
const expire = (file) => saveLogin(file, { ...readLogin(file), issuedMs: 0 });
const browse = (page) => void fetch(page);

async function signedIn(config = { model: PLAN }) {
  const issuer = await startSignIn();
  vi.stubEnv("LIMPET_LOGIN_URL", issuer.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  const made = client(config);
  const [login, input] = [loginTo(made.settings, config.model.provider), new PassThrough()];
  const again = (show = browse, isAnother = false) => signIn(login, { show, input }, isAnother);
  await again();
  return { ...made, issuer, login, input, again };
}

test.skipIf(missing("tmux"))("a new home goes through sign-in to an answer, by pasting the address", async () => {
  const issuer = await startSignIn();
  const home = writeHome(withoutSearch({ dashboard: { port: 0 } }));
  const terminal = openTerminal(home, [], { env: { LIMPET_LOGIN_URL: issuer.url } });
  await terminal.keepLocale();
  await terminal.asks("Who provides");
  expect(terminal.text()).toMatch(/● Continue with ChatGPT.*\n.*Sign in with OpenRouter/);
  terminal.enter();
  await terminal.sees("paste its address");
  terminal.enter("just-a-code");
  await terminal.sees("That is not the address");
  terminal.enter(await endOf(/^http:\S+authorize\S+/m.exec(terminal.text())[0]));
  await terminal.answer("Which model");
  await terminal.pick("Where do you want", "Only");
  await terminal.pick("Connect an account", "No");
  await terminal.asks("as a service");
  terminal.type("n");
  await terminal.ready();
  issuer.model.script("Hello from the plan");
  terminal.enter("hello");
  await terminal.sees("Hello from the plan");
  expect(settingsOf(home).config.model).toEqual(PLAN);
  expect(issuer.refused).toEqual([]);
  const files = [home.config, home.env].map((file) => readFileSync(file, "utf8"));
  expect(terminal.raw() + files.join()).not.toMatch(/\b[ar]t-[\da-f]{8}/);
});

test("a gateway's login lasts through expiry and a kill during renewal, and says when it is revoked", async () => {
  const [issuer, telegram] = [await startSignIn(), await startTelegram()];
  const model = { ...issuer.model, settings: {} };
  const bot = await startLimpet({ platforms: [telegram], model, start: false, config: { skills: { learn: false } } });
  const logIn = async () => {
    const command = launch(bot.home, ["login", "chatgpt"], { env: { LIMPET_LOGIN_URL: issuer.url } });
    await expect.poll(() => command.stdout).toContain("paste");
    await fetch(/^http:\S+/m.exec(command.stdout)[0]);
    expect([await command.exited, command.stdout]).toEqual([0, expect.stringContaining("uses chatgpt:plan-model")]);
  };
  await logIn();
  const file = join(bot.home.root, "logins/chatgpt.json");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await bot.start();
  model.script(() => `It is ${issuer.grant.refresh_token}`);
  await bot.ask(telegram, "hello", "It is [secret:chatgpt login]");

  // The server has spent the old token, and the gateway is dead before it sends the new one.
  expire(file);
  issuer.beforeAnswer = () => bot.stop("SIGKILL");
  model.respondWith(() => "Still here");
  telegram.say({ text: "and now?" });
  await bot.gateway.exited;
  await bot.start();
  await waitForMessage(telegram, "Still here");
  expect([issuer.renewals, issuer.refused]).toEqual([1, []]);

  const archive = join(scratch(), "home.tar.gz");
  writeFileSync(join(bot.home.files, "note.txt"), issuer.grant.refresh_token);
  expect(await bot.run("backup", archive)).toMatchObject({ status: 0 });
  expect(String(execFileSync("tar", ["-tf", archive]))).not.toContain("logins");
  expect(String(execFileSync("tar", ["-xOf", archive], { maxBuffer: 2 ** 26 }))).not.toContain(
    issuer.grant.refresh_token,
  );

  issuer.grant = undefined;
  await bot.ask(telegram, "hello?", /was revoked.*limpet login chatgpt/s);
  await logIn();
  await bot.ask(telegram, "hello!", "Still here");
  expect([issuer.clients.size, issuer.hosts.size]).toEqual([1, 1]);

  expect((await limpet(bot.home, ["logout", "chatgpt"])).stdout).toBe("Signed out of ChatGPT.\n");
  expect([issuer.grant, readLogin(file).tokens]).toEqual([undefined, undefined]);
  await bot.ask(telegram, "anyone?", /not signed in.*limpet login chatgpt/s);
});

test("20 turns at once and another process renew an expired token once", async () => {
  const { issuer, login, ask, settings } = await signedIn({ model: { ...PLAN, context_length: 100_000 } });
  expire(login.file);
  const twenty = () => Array.from({ length: 20 }, () => ask(undefined, { signal: new AbortController().signal }));
  const other = launch(settings.home, ["chat", "-q", "hello"]);
  const turns = new Promise((resolve) => {
    // They all find the token expired, while the other process is renewing it.
    issuer.beforeAnswer = () => resolve(Promise.all(twenty()));
  });
  expect((await turns).map(({ text }) => text)).toEqual(Array(20).fill("ok"));
  expect([await other.exited, issuer.renewals, issuer.refused]).toEqual([0, 1, []]);

  issuer.beforeAnswer = undefined;
  issuer.grant.access_token = "ended early";
  await Promise.all(twenty());
  expect([issuer.renewals, issuer.refused]).toEqual([2, []]);
});

test("a plan takes tools as an item and no output limit, lists its models, and costs nothing", async () => {
  const { issuer, ask, list, usages } = await signedIn({ model: { ...PLAN, max_output_tokens: 500 } });
  issuer.model.script(call("terminal"), "done");
  const reply = await ask();
  expect((await ask([user("hi"), said(reply), ...results(reply)])).text).toBe("done");
  expect([issuer.model.requests[1].tools[0].name, issuer.refused]).toEqual(["terminal", []]);
  expect(await list()).toEqual(["plan-model", "another-model"]);
  expect(usages.map(({ usd }) => usd)).toEqual([0, 0]);
});

test("a spent plan says so, with the time if one is sent, and falls back without a retry", async () => {
  const fallback = await server(["From the fallback"]);
  const { issuer, ask, notices } = await signedIn({ model: PLAN, fallback_models: [fallback.entry] });
  const error = { code: "subscription_sharing_usage_limit_exceeded", message: "Limit" };
  issuer.model.script({ status: 429, error: { error }, headers: { "retry-after": "7200" } });
  expect((await ask()).text).toBe("From the fallback");
  expect(notices.join()).toMatch(/used up for the next 2 ?h/);
  issuer.model.script({ events: [{ type: "response.failed", response: { error } }] });
  await expect(ask(undefined, { choice: { only: true } })).rejects.toThrow(
    "resets at https://chatgpt.com/settings/usage",
  );
  expect(issuer.model.requests).toHaveLength(2);
});

test("an issuer that is down costs no login, and a token that has minutes left is still used", async () => {
  const { issuer, login, ask, settings } = await signedIn();
  issuer.isDown = true;
  saveLogin(login.file, { ...login.read(), issuedMs: Date.now() - 3_440_000 });
  const { signal } = new AbortController();
  expect(await login.token(signal)).toBe(issuer.grant.access_token);
  expire(login.file);
  await expect(login.token(signal)).rejects.toThrow("could not be renewed (503)");
  issuer.isDown = false;
  await keepLoginsAlive(settings, signal);
  expect(issuer.renewals).toBe(1);
  expect((await ask()).text).toBe("ok");
});

test("a sign-in that fails says why, and leaves the earlier one", async () => {
  const { issuer, login, input, again } = await signedIn();
  const before = login.read();
  const refuse = async (page) => input.write(`${(await endOf(page)).replace(/code=[^&]*/, "error=access_denied")}\n`);
  await expect(again(refuse)).rejects.toThrow("Could not sign in to ChatGPT: access_denied");
  issuer.granting = { scope: "openid" };
  await expect(again()).rejects.toThrow("Plus or Pro");
  issuer.granting = { id_token: "e30.e30.x" };
  await expect(again()).rejects.toThrow("another sign-in");
  expect(login.read()).toEqual(before);
  issuer.granting = {};
  await again(browse, true);
  expect([login.read().client.client_id, issuer.hosts.size]).toEqual(["oaiapp_1", 1]);
});

test("OpenRouter's key serves its own address only, and gives way to one that is set", async () => {
  const { issuer, settings, login, ask } = await signedIn({ model: { provider: "openrouter", default: "test-model" } });
  expect((await ask()).text).toBe("ok");
  const loginOf = (more) => toEndpoint(settings, { provider: "openrouter", ...more }, "model").login;
  expect([loginOf({ base_url: issuer.model.url }), loginOf({ api_key: "own-key" })]).toEqual([undefined, undefined]);
  expect(settingsOf(settings.home).secrets.mask(issuer.grant.access_token)).toBe("[secret:openrouter login]");
  issuer.grant = undefined;
  await expect(ask()).rejects.toThrow("limpet login openrouter");
  expect([await signOut(login), login.read()]).toEqual([false, {}]);
});

test("a year of renewals does not pile up secrets to mask", () => {
  const secrets = new Secrets();
  for (let hour = 0; hour < 8760; hour++) secrets.addRotating("login", [`access-${hour}-x`, "client-secret"]);
  expect(secrets.known).toHaveLength(16);
  expect(secrets.mask("access-8758-x access-8759-x client-secret")).not.toMatch(/access|client/);
});
