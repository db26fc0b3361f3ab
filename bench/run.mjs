// Runs bench/NAME/measure.ts, by default the gateway's. The source imports Markdown and SQL as text, so it is bundled first.
import { existsSync } from "node:fs";
import { build } from "esbuild";

const [name] = existsSync(`bench/${process.argv[2]}/measure.ts`) ? process.argv.splice(2, 1) : ["gateway"];
await build({
  entryPoints: [`bench/${name}/measure.ts`],
  outfile: `dist/bench-${name}.js`,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  loader: { ".md": "text", ".sql": "text" },
});
await import(`../dist/bench-${name}.js`);
