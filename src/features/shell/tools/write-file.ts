import * as z from "zod";
import { defineTool, WORKING_RUNS } from "../../../agent/tool.ts";
import type { Sandbox } from "../sandbox.ts";

export const writeFileTool = (sandbox: Sandbox) =>
  defineTool({
    name: "write_file",
    description: "Create or overwrite a file in the working folder.",
    input: z.object({ path: z.string(), content: z.string() }),
    runs: WORKING_RUNS,
    async run({ path, content }, run) {
      await sandbox.writeFile(path, content, run);
      return `Wrote ${Buffer.byteLength(content)} bytes to ${path}.`;
    },
  });
