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
await build({
  entryPoints: ["page.tsx", "page.css", "index.html", "icon.svg"].map((file) => `src/dashboard/ui/${file}`),
  outdir: "dist/dashboard",
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox121", "safari16.4"],
  loader: { ".html": "copy", ".svg": "copy" },
  logLevel: "warning",
});
// It holds only types and imports nothing, so it is its own declaration file.
copyFileSync("src/hooks/points.ts", "dist/hooks.d.ts");
