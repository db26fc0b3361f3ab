// The source imports Markdown and SQL as text, so it is bundled before it runs.
import { build } from "esbuild";

await build({
  entryPoints: ["bench/recall/measure.ts"],
  outfile: "dist/bench-recall.js",
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  loader: { ".md": "text", ".sql": "text" },
});
await import("../../dist/bench-recall.js");
