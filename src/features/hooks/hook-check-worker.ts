// Node can link a module without evaluating it only behind a flag, which this worker is started with.
import { isBuiltin } from "node:module";
import { SourceTextModule, SyntheticModule } from "node:vm";
import { parentPort, workerData } from "node:worker_threads";

const module = new SourceTextModule(workerData);
await module.link(async (specifier) => {
  if (!isBuiltin(specifier)) throw new Error(`it imports "${specifier}", but may import only Node's own modules`);
  return new SyntheticModule(Object.keys(await import(specifier)), () => {});
});
parentPort?.postMessage(Object.getOwnPropertyNames(module.namespace));
