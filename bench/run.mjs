// Runs bench/NAME/measure.ts. The source imports Markdown and SQL as text, so it is bundled first.
import { build } from "esbuild";

const [name] = process.argv.splice(2, 1);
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
