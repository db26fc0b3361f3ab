import { spawn } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "./ports.ts";

const UNLIMITED = { per_second: 10_000, burst_count: 10_000 };
const unlimited = (...keys) => Object.fromEntries(keys.map((key) => [key, UNLIMITED]));

/** A real Synapse on loopback, which talks to no other server and limits no rate. */
export async function startSynapse() {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "limpet-synapse-")), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const config = {
    server_name: "limpet.test",
    listeners: [{ port, bind_addresses: ["127.0.0.1"], type: "http", resources: [{ names: ["client"] }] }],
    database: { name: "sqlite3", args: { database: ":memory:" } },
    media_store_path: join(folder, "media"),
    signing_key: `ed25519 a_test ${randomBytes(32).toString("base64").replace("=", "")}`,
    macaroon_secret_key: randomUUID(),
    ...{ report_stats: false, trusted_key_servers: [], federation_domain_whitelist: [], presence: { enabled: false } },
    ...{ enable_registration: true, enable_registration_without_verification: true, bcrypt_rounds: 4 },
    ...unlimited("rc_message", "rc_registration", "rc_room_creation", "rc_joins_per_room", "rc_media_create"),
    rc_login: unlimited("address", "account"),
    rc_joins: unlimited("local"),
    rc_invites: unlimited("per_room", "per_user", "per_issuer"),
    log_config: join(folder, "log.yaml"),
  };
  writeFileSync(config.log_config, JSON.stringify({ version: 1, root: { level: "ERROR" } }));
  writeFileSync(join(folder, "homeserver.yaml"), JSON.stringify(config));
  const child = spawn("synapse_homeserver", ["-c", "homeserver.yaml"], {
    cwd: folder,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "close");
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`Synapse did not start: ${errors}`);
    await sleep(100);
  }

  async function request(token, method, path, body = undefined) {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const content = body instanceof Blob ? body : JSON.stringify(body);
    const response = await fetch(`${url}/_matrix/${path.replace(/^\//, "client/v3/")}`, {
      method,
      headers,
      body: content,
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return path.includes("/download/") ? Buffer.from(await response.arrayBuffer()) : response.json();
  }

  let accounts = 0;
  /** A new account, with what a person's app does. */
  async function register(name) {
    const [username, password] = [`${name.toLowerCase()}${++accounts}`, randomUUID()];
    const made = await request("", "POST", "/register", { username, password, auth: { type: "m.login.dummy" } });
    const call = (method, path, body = undefined) => request(made.access_token, method, path, body);
    await call("PUT", `/profile/${made.user_id}/displayname`, { displayname: name });
    const login = { type: "m.login.password", identifier: { type: "m.id.user", user: username }, password };
    return {
      ...{ id: made.user_id, name, call },
      /** The token of a new device. */
      logIn: async () => (await request("", "POST", "/login", login)).access_token,
      createRoom: async (invited, more = {}) =>
        (await call("POST", "/createRoom", { preset: "private_chat", invite: invited.map(({ id }) => id), ...more }))
          .room_id,
      join: (room) => call("POST", `/rooms/${room}/join`, {}),
      rooms: async () => (await call("GET", "/joined_rooms")).joined_rooms,
      send: async (room, content, type = "m.room.message") =>
        (await call("PUT", `/rooms/${room}/send/${type}/${randomUUID()}`, content)).event_id,
      /** A room's first thousand events. */
      history: async (room) => (await call("GET", `/rooms/${room}/messages?dir=f&limit=1000`)).chunk,
    };
  }

  async function close() {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
  return { url, register, close };
}
