import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

const entryPoints = {
  limpet: "src/cli/main.ts",
  "page-worker": "src/web/page-worker.ts",
  "pdf-worker": "src/sandbox/pdf-worker.ts",
  "copies-worker": "src/store/copies-worker.ts",
  "hook-worker": "src/hooks/hook-worker.ts",
  "hook-check-worker": "src/hooks/hook-check-worker.ts",
};

rmSync("dist", { recursive: true, force: true });
const program = await build({
  entryPoints,
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Other libraries are bundled: only the parts in use are installed and read, which makes Limpet small and quick to start.
  external: ["better-sqlite3", "discord.js", "@slack/bolt", "undici", "ws", "canvas"],
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  define: { __filename: "import.meta.filename" },
  // Names are kept, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "none",
  metafile: true,
  loader: { ".md": "text", ".sql": "text" },
  logLevel: "warning",
});
const page = await build({
  entryPoints: ["page.tsx", "page.css", "index.html", "icon.svg"].map((file) => `src/dashboard/ui/${file}`),
  outdir: "dist/dashboard",
  bundle: true,
  minify: true,
  metafile: true,
  format: "esm",
  target: ["chrome111", "firefox121", "safari16.4"],
  loader: { ".html": "copy", ".svg": "copy" },
  logLevel: "warning",
});
// It holds only types and imports nothing, so it is its own declaration file.
copyFileSync("src/hooks/points.ts", "dist/hooks.d.ts");
writeFileSync("dist/LICENSES.txt", licencesOf([program.metafile, page.metafile]));
