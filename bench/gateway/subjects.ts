// What is measured. Each subject lays out a home for the rig's servers, and returns how to start it.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { MODEL_KEY } from "../../test/support/model.ts";

const writeEnv = (path, env) =>
  writeFileSync(
    path,
    Object.entries(env)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(""),
    { mode: 0o600 },
  );

export function limpet({ home, model, platforms, people, settings }) {
  const channels = Object.fromEntries(platforms.map(({ name, settings }) => [name, settings]));
  channels.telegram = { ...channels.telegram, owners: people.map(({ id }) => id), guests: [] };
  // The daily cap is raised, since a soak spends more than a day's tokens. All else is default.
  const config = { model: model.settings, channels, dashboard: { port: 0 }, limits: { tokens_per_day: 1e12 } };
  writeFileSync(join(home, "config.yaml"), JSON.stringify({ ...config, ...settings }));
  writeEnv(join(home, ".env"), Object.assign({}, ...platforms.map(({ env }) => env)));
  return { argv: [process.execPath, resolve("dist/limpet.js"), "gateway"], env: { LIMPET_HOME: home } };
}

export function relay({ model, telegram }) {
  const BOT_URL = `${telegram.settings.api_url}/bot${telegram.env.TELEGRAM_BOT_TOKEN}`;
  return {
    argv: [process.execPath, resolve("bench/gateway/relay.mjs")],
    env: { BOT_URL, MODEL_URL: model.url, MODEL_KEY },
  };
}

export const openclaw =
  (program, nodeFolder) =>
  ({ home, model, telegram, people }) => {
    const PATH = [nodeFolder ?? [], process.env.PATH].flat().join(":");
    const env = {
      PATH,
      HOME: home,
      TMPDIR: home,
      OPENCLAW_NO_AUTO_UPDATE: "1",
      OPENCLAW_DISABLE_BONJOUR: "1",
      DO_NOT_TRACK: "1",
    };
    const onboard = `onboard --non-interactive --accept-risk --skip-health --skip-daemon --mode local --auth-choice custom-api-key
      --custom-provider-id local --custom-model-id test-model --custom-base-url ${model.url} --custom-api-key ${MODEL_KEY}`;
    execFileSync(program, onboard.split(/\s+/), { env, cwd: home, stdio: "ignore" });
    const path = join(home, ".openclaw", "openclaw.json");
    const config = JSON.parse(readFileSync(path, "utf8"));
    const bot = { enabled: true, botToken: telegram.env.TELEGRAM_BOT_TOKEN, apiRoot: telegram.settings.api_url };
    Object.assign(config, {
      channels: { telegram: { ...bot, dmPolicy: "allowlist", allowFrom: people.map(({ id }) => id) } },
      // By default all direct chats share one session, which would be unfair to it with many chats.
      session: { ...config.session, dmScope: "per-channel-peer" },
      models: { ...config.models, catalogRefresh: { enabled: false } },
      update: { checkOnStart: false },
      telemetry: { enabled: false },
      discovery: { mdns: { mode: "off" } },
    });
    writeFileSync(path, JSON.stringify(config));
    return { argv: [program, "gateway"], env };
  };

export const hermes =
  (program) =>
  ({ home, model, telegram, people }) => {
    const HERMES_HOME = join(home, ".hermes");
    const api = telegram.settings.api_url;
    const platforms = {
      telegram: { enabled: true, extra: { base_url: `${api}/bot`, base_file_url: `${api}/file/bot` } },
    };
    mkdirSync(HERMES_HOME);
    writeFileSync(join(HERMES_HOME, "config.yaml"), JSON.stringify({ model: model.settings, platforms }));
    const ids = people.map(({ id }) => id);
    writeEnv(join(HERMES_HOME, ".env"), {
      ...telegram.env,
      TELEGRAM_ALLOWED_USERS: ids,
      TELEGRAM_HOME_CHANNEL: ids[0],
    });
    return { argv: [program, "gateway", "run"], env: { HERMES_HOME, HERMES_TELEGRAM_DISABLE_FALLBACK_IPS: "1" } };
  };
