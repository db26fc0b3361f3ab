import { copyFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const entryPoints = {
  limpet: "src/cli/main.ts",
  "page-worker": "src/web/page-worker.ts",
  "pdf-worker": "src/sandbox/pdf-worker.ts",
  "copies-worker": "src/store/copies-worker.ts",
  "hook-worker": "src/hooks/hook-worker.ts",
  "hook-check-worker": "src/hooks/hook-check-worker.ts",
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints,
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  loader: { ".md": "text", ".sql": "text" },
  logLevel: "warning",
});
// It holds only types and imports nothing, so it is its own declaration file.
copyFileSync("src/hooks/points.ts", "dist/hooks.d.ts");
