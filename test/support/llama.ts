import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { tinyModel } from "./model-gguf.ts";
import { freePort } from "./ports.ts";
import { scratch } from "./system.ts";

/** A real llama-server with tiny.gguf and the key `llama-key`, until the test ends. Resolves to its address. */
export async function startLlama(contextLength) {
  const [file, port] = [join(scratch(), "tiny.gguf"), await freePort()];
  writeFileSync(file, tinyModel({ contextLength }));
  const flags = `--host 127.0.0.1 --port ${port} --api-key llama-key --jinja --chat-template chatml -c ${contextLength} -np 1 -t 1 --offline`;
  const child = spawn("llama-server", ["-m", file, ...flags.split(" ")], { stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(async () => (await fetch(`${url}/health`)).status).toBe(200);
  return url;
}
