import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { freePort } from "../support/ports.ts";

/** Each list of lines is an event. They share one UID unless they name their own. */
export function calendarOf(...events) {
  const wrap = (lines) =>
    lines[0].startsWith("BEGIN:")
      ? lines
      : [
          "BEGIN:VEVENT",
          ...(lines.some((line) => line.startsWith("UID:")) ? [] : ["UID:one"]),
          "DTSTAMP:20260101T000000Z",
          ...lines,
          "END:VEVENT",
        ];
  return ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", ...events.flatMap(wrap), "END:VCALENDAR", ""].join("\r\n");
}

/** Real Radicale, with one user. */
export async function startRadicale() {
  const [user, password] = ["ann@example.com", "app-pässword-1"];
  const folder = mkdtempSync(join(tmpdir(), "limpet-radicale-"));
  const port = await freePort();
  writeFileSync(join(folder, "users"), `${user}:${password}\n`);
  const config = [
    ...["[server]", `hosts = 127.0.0.1:${port}`, "[storage]", `filesystem_folder = ${folder}/data`],
    ...["[auth]", "type = htpasswd", `htpasswd_filename = ${folder}/users`, "htpasswd_encryption = plain", "delay = 0"],
  ];
  writeFileSync(join(folder, "config"), config.join("\n"));
  const child = spawn("radicale", ["--config", join(folder, "config")], { stdio: "ignore" });
  const exited = once(child, "exit");
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(url), { timeout: 45_000, interval: 50 });

  const headers = { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` };
  async function request(method, path, body = undefined) {
    const response = await fetch(`${url}/${user}/${path}`, { method, headers, body });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status}`);
    return response.text();
  }
  return {
    port,
    settings: { url, user, password },
    makeCalendar: (name) => request("MKCALENDAR", `${name}/`),
    put: (path, ...events) => request("PUT", path, calendarOf(...events)),
    get: (path) => request("GET", path),
    async close() {
      child.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
