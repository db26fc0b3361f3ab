import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";
import { adopt, beginBuild, isCurrent, publish } from "./builds.mjs";
import { catalogues, languages } from "./catalogues.mjs";
import { bundledIn, licencesOf } from "./packages.mjs";

if (process.argv.includes("--if-needed") && isCurrent()) process.exit();
// An older version's `limpet update` calls this.
if (process.argv[2] === "--adopt") {
  adopt(process.argv[3]);
  process.exit();
}

const name = beginBuild();
const outdir = `dist/${name}`;

const forNode = {
  outdir,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Other libraries are bundled: only the parts in use are installed and read, which makes Limpet small and quick to start.
  external: ["better-sqlite3", "discord.js", "@slack/bolt", "undici", "ws", "canvas"],
  define: { __filename: "import.meta.filename", BUILD_NAME: JSON.stringify(name) },
  // Names are kept, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "none",
  metafile: true,
  loader: { ".md": "text", ".sql": "text", ".wasm": "binary" },
  logLevel: "warning",
};

const launcher = () => build({ ...forNode, entryPoints: { limpet: "src/cli/launch.ts" } });

/**
 * What a gateway always loads should be one file, and not 140. Modules share a chunk when the same entry points reach them,
 * so each of Limpet's modules that is loaded later is reached through a stub that imports all of it.
 */
const oneCoreChunk = {
  name: "one-core-chunk",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { namespace: "later", path: relative(".", join(resolveDir, path)) } : undefined,
    );
    onLoad({ namespace: "later", filter: /./ }, ({ path }) => ({
      contents: `import "./src/cli/core-chunk.ts"; export * from "./${path}";`,
      resolveDir: ".",
    }));
  },
};

const inChunks = (entry, plugins) =>
  build({
    ...forNode,
    entryPoints: [entry],
    entryNames: "[name]",
    splitting: true,
    plugins,
    sourcemap: true,
    sourcesContent: false,
    // For the CommonJS libraries in the bundle.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  });

const page = () =>
  build({
    entryPoints: ["page.tsx", "page.css", "index.html", "icon.svg"].map((file) => `src/features/dashboard/ui/${file}`),
    outdir: `${outdir}/dashboard`,
    bundle: true,
    minify: true,
    metafile: true,
    format: "esm",
    target: ["chrome111", "firefox121", "safari16.4"],
    loader: { ".html": "copy", ".svg": "copy" },
    logLevel: "warning",
  });

const results = await Promise.allSettled([
  inChunks("src/cli/main.ts", [oneCoreChunk]),
  inChunks("src/**/*-worker.ts"),
  launcher(),
  page(),
]);
const failure = results.find(({ status }) => status === "rejected")?.reason;
if (failure) {
  rmSync(outdir, { recursive: true });
  // esbuild has printed its own errors.
  if (!failure.errors) console.error(failure);
  process.exit(1);
}

mkdirSync(`${outdir}/languages`);
const patterns = {};
for (const language of languages()) {
  const { program, page, phrases } = catalogues(language);
  for (const [key, pattern] of Object.entries(phrases)) patterns[key] = [...(patterns[key] ?? []), pattern];
  writeFileSync(`${outdir}/languages/${language}.json`, JSON.stringify(program));
  writeFileSync(`${outdir}/dashboard/${language}.json`, JSON.stringify(page));
}
writeFileSync(`${outdir}/phrases.json`, JSON.stringify(patterns));

const bundled = bundledIn(results.map(({ value }) => value.metafile));
writeFileSync(`${outdir}/bundled.json`, JSON.stringify(bundled));
writeFileSync(`${outdir}/LICENSES.txt`, licencesOf(bundled));
// It holds only types and imports nothing, so it is its own declaration file.
copyFileSync("src/agent/hook-points.ts", `${outdir}/hooks.d.ts`);
// For `limpet update`. It is empty outside a clone.
writeFileSync(`${outdir}/commit`, spawnSync("git", ["rev-parse", "HEAD"], { encoding: "utf8" }).stdout?.trim() ?? "");
publish(name);
