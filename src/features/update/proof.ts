// What a new version must do before it may touch the real home. It runs in the new version.
import { once } from "node:events";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, relative } from "node:path";
import { ChannelError } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import type { App, Cli } from "../../app/feature.ts";
import { serve } from "../../app/serve.ts";
import { UserError } from "../../base/errors.ts";
import { writeWhole } from "../../base/files.ts";
import { joined } from "../../base/messages.ts";
import { completeHome, findHome, type Home, homeAt } from "../../config/home.ts";
import { listProfiles } from "../../config/profiles.ts";
import { Settings } from "../../config/settings.ts";
import { passiveHost } from "../../gateway/channels.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { restore } from "../../store/backup-restore.ts";
import { copiesOf, requireIntact } from "../../store/copies.ts";
import { failureText } from "../../store/database.ts";
import { say } from "./messages.ts";

const ANSWER = "The new version answers.";
const ANSWER_WITHIN_MS = 120_000;

/** Restores the backup beside the home, and tries each profile there. */
export async function proveOn(backup: string, cli: Cli): Promise<void> {
  const main = findHome();
  const trial = homeAt(join(copiesOf(main.database), "trial"));
  const clear = (): void => rmSync(trial.root, { recursive: true, force: true });
  clear();
  try {
    await restore(trial, backup, async () => {});
    for (const real of listProfiles().map((name) => findHome(name))) {
      const copy = homeAt(join(trial.root, relative(main.root, real.root)));
      await openAsItIs(real, copy, cli)
        .then(() => answerOnce(copy, cli))
        .catch((error: unknown) => {
          throw new UserError(say.proofFailed({ home: real.root, problem: failureText(error) }));
        });
    }
  } finally {
    clear();
  }
}

/** The real settings load, the database migrates, and the channels' code loads. Nothing is started. */
async function openAsItIs(real: Home, copy: Home, cli: Cli): Promise<void> {
  completeHome(copy);
  // A backup has no secrets, and the settings do not load without them.
  for (const file of ["config", "env"] as const) if (existsSync(real[file])) copyFileSync(real[file], copy[file]);
  const app = cli.openApp(new Settings(copy, cli.rules));
  try {
    requireIntact(app.store.db.sqlite);
    for (const name of app.settings.channelsOn)
      try {
        await manifests[name]?.open(app.settings.config.channels[name] ?? {}, passiveHost(name, app));
      } catch (error) {
        // The copy lacks the logins and installed packages that some channels ask for.
        if (!(error instanceof UserError || error instanceof ChannelError)) throw error;
      }
    forgetWhatWaits(app);
  } finally {
    await app.close();
  }
}

/** The real gateway is answering those messages, and the terminal's own model would cost money. */
function forgetWhatWaits({ store }: App): void {
  for (const { lane, waiting } of store.inbox.busyLanes())
    for (const { id } of store.inbox.open(lane, waiting)) store.inbox.markAnswered(id);
  store.state.set("model terminal:local", undefined);
}

/** Every feature starts on the copy's data, and a message goes the whole way. */
async function answerOnce(copy: Home, cli: Cli): Promise<void> {
  const model = standInModel();
  await once(model.listen(0, "127.0.0.1"), "listening");
  cutOff(copy, `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`);
  const { gateway, stop } = await serve(cli.openApp(new Settings(copy, cli.rules)), { chatOnly: true });
  try {
    const said = await converse(gateway);
    if (!said.includes(ANSWER)) throw new UserError(say.noAnswer({ said: said.at(-1) ?? "" }));
    const troubles = (await gateway.health.check()).filter(({ area }) => area !== "owner");
    if (troubles.length > 0) throw new UserError(joined(troubles.map(({ text }) => text)));
  } finally {
    await stop();
    model.close();
  }
}

/** Leaves the copy no key, hook, MCP server or way to run a command, so that work which it takes up reaches nothing. */
function cutOff(copy: Home, modelUrl: string): void {
  const settings = {
    model: { provider: "custom", base_url: modelUrl, default: "stand-in", context_length: 1_000_000 },
    limits: { tokens_per_day: 1e12, usd_per_day: 1e9 },
    terminal: { backend: "docker", docker: { program: "false" } },
  };
  writeWhole(copy.config, JSON.stringify(settings));
  writeWhole(copy.env, "");
  rmSync(copy.hooks, { recursive: true, force: true });
  completeHome(copy);
}

function standInModel() {
  const choice = { index: 0, delta: { role: "assistant", content: ANSWER }, finish_reason: "stop" };
  return createServer((request, response) =>
    request.resume().on("end", () => {
      if (!request.url?.endsWith("/chat/completions")) return void response.writeHead(404).end();
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
    }),
  );
}

/** Resolves to all that the terminal was shown. */
function converse(gateway: Gateway): Promise<string[]> {
  const said: string[] = [];
  return new Promise((resolve) => {
    setTimeout(() => resolve(said), ANSWER_WITHIN_MS).unref();
    const chat = gateway.join("terminal", (event) => {
      if (event.type === "message") said.push(event.markdown);
      if (event.type === "done" && event.id === "proof") resolve(said);
    });
    chat.say({ id: "proof", text: "Do you answer?", headless: true });
  });
}
