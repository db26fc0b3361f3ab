import { expect, test } from "vitest";
import { manifests } from "../../channels/table.ts";
import { counterparts } from "../../src/features/migrate/channels.ts";
import { openLimpet, writeTables, writeTree } from "./support.ts";

async function take(rival, files, variables = {}) {
  const limpet = openLimpet();
  limpet.settings.change([], variables);
  const result = await limpet.take(rival, writeTree(files));
  return { ...limpet, ...result, channels: limpet.settings.config.channels };
}

test("each of Limpet's channels has a row in the importer's table, with keys that it has", () => {
  for (const [name, { settings }] of Object.entries(manifests)) {
    expect(counterparts).toHaveProperty(name);
    const keys = Object.keys({ ...counterparts[name].openclaw?.keys, ...counterparts[name].hermes?.keys });
    expect([...Object.keys(settings), "api_url"]).toEqual(expect.arrayContaining(keys));
  }
});

const MAIL =
  "EMAIL_ADDRESS=pip@example.com EMAIL_PASSWORD=made-up-1 EMAIL_IMAP_HOST=imap.test EMAIL_SMTP_HOST=smtp.test";

test.each([
  [
    "email",
    `${MAIL} EMAIL_AUTHSERV_ID=mx.test EMAIL_ALLOWED_USERS=ann@example.com`,
    { password: "made-up-1", imap: "imaps://imap.test:993", smtp: "smtp.test:587", owners: ["ann@example.com"] },
  ],
  [
    "whatsapp",
    "ACCESS_TOKEN=made-up-1 PHONE_NUMBER_ID=0123 APP_SECRET=made-up-2 VERIFY_TOKEN=made-up-3 ALLOWED_USERS=15550100".replace(
      /\w+=/g,
      "WHATSAPP_CLOUD_$&",
    ),
    { token: "made-up-1", phone_number_id: "0123", port: 8090, owners: ["15550100"] },
  ],
  [
    "dingtalk",
    "DINGTALK_CLIENT_ID=ding1 DINGTALK_CLIENT_SECRET=made-up-1 DINGTALK_ALLOWED_USERS=manager1",
    { client_id: "ding1", client_secret: "made-up-1", owners: ["manager1"] },
  ],
  [
    "feishu",
    "FEISHU_APP_ID=cli_1 FEISHU_APP_SECRET=made-up-1 FEISHU_DOMAIN=lark FEISHU_ALLOWED_USERS=ou_1,ann",
    { app_id: "cli_1", app_secret: "made-up-1", domain: "lark", owners: ["ou_1"] },
  ],
  [
    "wechat",
    "WEIXIN_TOKEN=made-up-1 WEIXIN_ALLOWED_USERS=o9a@im.wechat",
    { token: "made-up-1", owners: ["o9a@im.wechat"] },
  ],
  ["wecom", "WECOM_BOT_ID=b1 WECOM_SECRET=made-up-1", { bot_id: "b1", secret: "made-up-1" }],
])("Hermes's %s comes over", async (name, env, expected) => {
  const { channels, settings, read, left } = await take("hermes", {
    "config.yaml": "",
    ".env": env.replaceAll(" ", "\n"),
  });
  expect([settings.channelsOn, channels[name]]).toMatchObject([[name], expected]);
  expect(read("config.yaml")).not.toContain("made-up");
  expect(Object.keys(left).join()).not.toMatch(/Variables|Channel/);
});

test.each([
  ["dingtalk", "dingtalk", { clientId: "ding1", clientSecret: "made-up-1" }, { client_secret: "made-up-1" }],
  ["dingtalk-connector", "dingtalk", { clientId: "ding1", clientSecret: "made-up-1" }, { client_id: "ding1" }],
  [
    "feishu",
    "feishu",
    { domain: "lark", accounts: { main: { appId: "cli_1", appSecret: "made-up-1" } } },
    { app_id: "cli_1", app_secret: "made-up-1", domain: "lark" },
  ],
  ["wecom", "wecom", { botId: "b1", secret: "made-up-1", accounts: { other: {} } }, { secret: "made-up-1" }],
])("OpenClaw's %s comes over, with its jobs", async (theirs, name, section, expected) => {
  const delivery = { channel: theirs, to: "user:ou_1" };
  const { channels, settings, job } = await take("openclaw", {
    "openclaw.json": { channels: { [theirs]: { ...section, allowFrom: [`${theirs}:ou_1`] } } },
    "cron/jobs.json": [{ name: "bins", schedule: { everyMs: 60_000 }, payload: { message: "Bins?" }, delivery }],
  });
  expect([settings.channelsOn, channels[name]]).toMatchObject([[name], { ...expected, owners: ["ou_1"] }]);
  expect(job("bins")).toMatchObject({ paused: null, spec: { deliver: [`${name}:ou_1`] } });
});

test("OpenClaw's WeChat login comes over, and its WhatsApp jobs go to a device that is linked already", async () => {
  const delivery = { channel: "whatsapp", to: "+15550100" };
  const { channels, settings, left, job } = await take(
    "openclaw",
    {
      "openclaw.json": { channels: { "openclaw-weixin": {}, whatsapp: { allowFrom: ["+15550100"] } } },
      "openclaw-weixin/accounts.json": ["old-im-bot", "e1-im-bot"],
      "openclaw-weixin/accounts/e1-im-bot.json": { token: "made-up-1", userId: "o9a@im.wechat" },
      "cron/jobs.json": [{ name: "bins", schedule: { everyMs: 60_000 }, payload: { message: "Bins?" }, delivery }],
    },
    { WHATSAPPWEB_SESSION: "link1" },
  );
  expect([settings.channelsOn, channels.wechat]).toMatchObject([
    ["whatsappweb", "wechat"],
    { token: "made-up-1", owners: ["o9a@im.wechat"] },
  ]);
  expect(left["Channel whatsappweb"]).toContain("limpet setup");
  expect(job("bins").spec.deliver).toEqual(["whatsappweb:15550100"]);
});

const [ANN, ROOM, SERVER] = ["@ann:example.org", "!abc:example.org:8448", "https://matrix.example.org"];
test.each([
  [
    "hermes",
    {
      "config.yaml": "",
      ".env": `HOMESERVER=${SERVER} ACCESS_TOKEN=made-up-1 ALLOWED_USERS=${ANN} FREE_RESPONSE_ROOMS=${ROOM}`.replace(
        / ?(\w+=)/g,
        "\nMATRIX_$1",
      ),
      "cron/jobs.json": {
        jobs: [
          { name: "bins", prompt: "Bins?", schedule: { kind: "interval", minutes: 60 }, deliver: `matrix:${ROOM}` },
        ],
      },
    },
  ],
  [
    "openclaw",
    {
      "openclaw.json": {
        channels: {
          matrix: {
            homeserver: SERVER,
            accessToken: "made-up-1",
            dm: { allowFrom: [ANN] },
            groups: { [ROOM]: { requireMention: false } },
          },
        },
      },
      "cron/jobs.json": [
        {
          name: "bins",
          schedule: { everyMs: 60_000 },
          payload: { message: "Bins?" },
          delivery: { channel: "matrix", to: `room:${ROOM}` },
        },
      ],
    },
  ],
])("%s's Matrix comes over, with the colons in its ids", async (rival, files) => {
  const { channels, job } = await take(rival, files);
  const chats = { [ROOM]: { require_mention: false } };
  expect(channels.matrix).toMatchObject({ homeserver: SERVER, token: "made-up-1", owners: [ANN], chats });
  expect(job("bins").spec.deliver).toEqual(["matrix:!abc%3Aexample.org%3A8448"]);
});

const UUID = "123e4567-e89b-12d3-a456-426614174000";
test.each([
  [
    "hermes",
    "email",
    "EMAIL_AUTH_SERVER",
    "ann@example.com",
    { "config.yaml": "", ".env": `${MAIL} EMAIL_ALLOWED_USERS=ann@example.com`.replaceAll(" ", "\n") },
  ],
  [
    "hermes",
    "signal",
    "SIGNAL_SOCKET",
    "+15550123",
    { "config.yaml": "", ".env": "SIGNAL_ACCOUNT=+15550100\nSIGNAL_ALLOWED_USERS=+15550123" },
  ],
  [
    "openclaw",
    "signal",
    "SIGNAL_SOCKET",
    UUID,
    { "openclaw.json": { channels: { signal: { account: "+15550100", allowFrom: [`uuid:${UUID}`] } } } },
  ],
])("%s's %s needs only %s more", async (rival, name, variable, owner, files) => {
  const { settings, channels, left } = await take(rival, files);
  expect([settings.channelsOn, channels[name].owners]).toEqual([[], [owner]]);
  expect(left[`The connection to ${name}`]).toContain(`add ${variable} to`);
  settings.change([], { [variable]: "here" });
  expect(settings.channelsOn).toEqual([name]);
});

test("a conversation is kept under Limpet's name for its channel and its group", async () => {
  const root = writeTree({ "config.yaml": "" });
  writeTables(`${root}/state.db`, {
    sessions: [
      { id: "a", source: "whatsapp_cloud", user_id: "15550100" },
      { id: "b", source: "signal", user_id: "+15550123", chat_id: "group:abc=", chat_type: "group" },
    ],
    messages: ["a", "b"].map((session_id, id) => ({ id, session_id, role: "user", content: "newt", timestamp: 9 })),
  });
  const { take, find } = openLimpet();
  await take("hermes", root);
  for (const audience of ["guest:whatsapp:15550100", "group:signal:abc="])
    expect(await find("newt", audience)).toHaveLength(1);
});
