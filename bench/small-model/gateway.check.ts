// One gateway, with real weights behind Ollama, that can reach its Telegram server only through a proxy.
import { readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { request as forward } from "node:http";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../test/support/http.ts";
import { startLimpet } from "../../test/support/limpet.ts";
import { startOllama } from "../../test/support/ollama.ts";
import { startTelegram } from "../../test/support/platforms/telegram.ts";
import { makeCertificate, moveFarAway, startProxy } from "../../test/support/proxies.ts";

const TURN_MS = 20 * 60_000;

async function startModel() {
  if (!process.env.GGUF) throw new Error("Set GGUF to the model's file. See docs/models.md.");
  const ollama = await startOllama();
  const template = readFileSync("bench/small-model/tools.gotmpl", "utf8");
  await ollama.create("small", resolve(process.env.GGUF), `TEMPLATE """${template}"""`);
  /** The chat requests, noted on their way. */
  const requests = [];
  const { url, close } = await serve(({ request, response, body }) => {
    if (request.url === "/api/chat") {
      requests.push(JSON.parse(body));
      console.log(new Date().toISOString(), JSON.stringify(requests.at(-1).messages.slice(1).slice(-2)));
    }
    const onward = forward(ollama.url + request.url, { method: request.method }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    response.on("close", () => onward.destroy());
    onward.on("error", () => response.destroy()).end(body);
  });
  const limits = { max_output_tokens: 100, extra_body: { temperature: 0 } };
  return { settings: { provider: "ollama", base_url: url, default: "small", ...limits }, requests, close };
}

test("a DM gets a sandboxed command's output, and a job's report is delivered", { timeout: 2 * TURN_MS }, async () => {
  const [model, proxy, certificate] = [await startModel(), await startProxy("http"), makeCertificate()];
  const telegram = await moveFarAway(await startTelegram(), certificate);
  const bot = await startLimpet({
    model,
    platforms: [telegram],
    start: false,
    config: {
      proxy: proxy.url,
      channels: { telegram: { streaming: false } },
      limits: { model_silence: "15m", steps_per_turn: 4 },
      terminal: { backend: "sandbox", network: false },
      skills: { learn: false },
      heartbeat: { every: "0s" },
    },
  });
  await bot.start({ env: { NODE_EXTRA_CA_CERTS: certificate.file } });
  const shown = () => telegram.messages.filter(({ deleted }) => !deleted).map(({ text }) => text);
  const results = () => model.requests.flatMap(({ messages }) => messages.filter(({ role }) => role === "tool"));
  onTestFinished(() => console.log("The chat shows:", shown()));

  const untilShown = (expected) =>
    expect
      .poll(() => shown().some((text) => text.includes(expected())), { timeout: TURN_MS, interval: 1000 })
      .toBe(true);

  // No model can guess the number of a namespace, and the sandbox has one of its own.
  writeFileSync(join(bot.home.files, "check.sh"), "readlink /proc/self/ns/pid | tr -dc 0-9\n");
  telegram.say({ text: "Use the terminal tool to run the command `bash check.sh` and tell me what it prints." });
  const printed = () => results()[0]?.content.match(/^\d{10}$/)?.[0];
  await untilShown(printed);
  expect(readlinkSync("/proc/self/ns/pid")).not.toContain(printed());

  await bot.run("cron", "create", "in 10s", "What is the capital of France?", "--name", "quiz");
  await untilShown(() => "Paris");
  expect(new Set(proxy.asked)).toEqual(new Set(["telegram.far.test"]));
  expect(telegram.refused).toEqual([]);
});
