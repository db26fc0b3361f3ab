import module from "node:module";
import { setFlagsFromString } from "node:v8";

const START_MS = 2000;

/** V8's defaults trade memory for throughput, which suits a busy server and not a gateway that mostly waits. */
export function keepFootprintSmall(): void {
  // Cached code suits only the flags that it was saved under, and every start has the default ones.
  (module as { flushCompileCache?(): void }).flushCompileCache?.();
  // The young generation would otherwise grow to 32 MB and stay there.
  setFlagsFromString("--semi-space-growth-factor=1");
  // Optimising the WebAssembly HTTP parser behind `fetch` costs about 10 MB.
  setFlagsFromString("--liftoff-only");
  // This one slows loading, so it waits for the start to be over.
  setTimeout(() => setFlagsFromString("--optimize-for-size"), START_MS).unref();
}
