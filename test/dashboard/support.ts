import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { startLimpet } from "../support/limpet.ts";

/** A running Limpet, with the address that `limpet dashboard` prints and a way to call its API. */
export async function startDashboard(options = {}) {
  const bot = await startLimpet(options);
  const address = (await bot.run("dashboard", "--no-open")).stdout.trim();
  const [url, token] = address.split("#token=");
  const post = (path, body, bearer = token) =>
    fetch(`${url}api/${path}`, {
      method: "POST",
      body,
      duplex: "half",
      headers: { authorization: `Bearer ${bearer}` },
    });
  const api = async (name, input = {}) => (await post(name, JSON.stringify(input))).json();
  return Object.assign(bot, { address, url, token, post, api });
}

export const launchChromium = () =>
  chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    // Whatever its flags, Chromium calls its maker, unless no name resolves.
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  });
