// What a search finds: in a file of LoCoMo's, or else in the cases here. With $PYTHON, also by a real embedding model.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { inNewHome } from "./home.ts";
import { measureLocomo } from "./locomo.ts";
import { measureParaphrases } from "./paraphrases.ts";

const [file] = process.argv.slice(2);
const measure = (config: object): Promise<Record<string, number>> =>
  file ? measureLocomo(file, config) : inNewHome(config, measureParaphrases);

async function withMiniLm(python: string): Promise<Record<string, number>> {
  const server = spawn(python, ["bench/recall/server.py"], { stdio: ["ignore", "pipe", "inherit"] });
  try {
    const [port] = await Promise.race([once(server.stdout, "data"), once(server, "exit").then(() => [])]);
    if (!port) throw new Error("The embedding server did not start. See docs/performance.md for what it needs.");
    const embedding = {
      provider: "custom",
      base_url: `http://127.0.0.1:${Number(port)}/v1`,
      model: "all-MiniLM-L6-v2",
    };
    return await measure({ auxiliary: { embedding } });
  } finally {
    server.kill();
  }
}

const { PYTHON } = process.env;
console.table({ words: await measure({}), ...(PYTHON && { "words and meaning": await withMiniLm(PYTHON) }) });
