import { existsSync, rmSync } from "node:fs";
import { build } from "esbuild";

const entryPoints = { limpet: "src/cli/main.ts" };

rmSync("dist", { recursive: true, force: true });
if (existsSync(entryPoints.limpet))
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
