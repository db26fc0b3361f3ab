import { copyFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { writeWithBytecode } from "./bytecode.mjs";
import { licencesOf } from "./licences.mjs";

const WRITTEN_LAST = "dist/LICENSES.txt";

const forNode = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Other libraries are bundled: only the parts in use are installed and read, which makes Limpet small and quick to start.
  external: ["better-sqlite3", "discord.js", "@slack/bolt", "undici", "ws", "canvas"],
  define: { __filename: "import.meta.filename" },
  // Names are kept, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "none",
  metafile: true,
  loader: { ".md": "text", ".sql": "text", ".wasm": "binary" },
  logLevel: "warning",
};

async function program() {
  const result = await build({ ...forNode, entryPoints: ["src/cli/main.ts"], outdir: "dist/program", write: false });
  await Promise.all(result.outputFiles.map(writeWithBytecode));
  return result;
}

const launcher = () => build({ ...forNode, entryPoints: { limpet: "src/cli/launch.ts" }, outdir: "dist" });

const workers = () =>
  build({
    ...forNode,
    entryPoints: ["src/**/*-worker.ts"],
    entryNames: "[name]",
    outdir: "dist",
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  });

const page = () =>
  build({
    entryPoints: ["page.tsx", "page.css", "index.html", "icon.svg"].map((file) => `src/features/dashboard/ui/${file}`),
    outdir: "dist/dashboard",
    bundle: true,
    minify: true,
    metafile: true,
    format: "esm",
    target: ["chrome111", "firefox121", "safari16.4"],
    loader: { ".html": "copy", ".svg": "copy" },
    logLevel: "warning",
  });

function isCurrent() {
  const changedMs = (path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`)];
  const inputs = ["package-lock.json", "tsconfig.json", ...["src", "channels", "scripts"].flatMap(within)];
  return Math.max(...inputs.map(changedMs)) < changedMs(WRITTEN_LAST);
}

if (!process.argv.includes("--if-needed") || !isCurrent()) {
  rmSync("dist", { recursive: true, force: true });
  const results = await Promise.all([program(), launcher(), workers(), page()]);
  // It holds only types and imports nothing, so it is its own declaration file.
  copyFileSync("src/agent/hook-points.ts", "dist/hooks.d.ts");
  writeFileSync(WRITTEN_LAST, licencesOf(results.map(({ metafile }) => metafile)));
}
