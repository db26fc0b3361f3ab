import * as z from "zod";
import { defineTool, WORKING_RUNS } from "../../../agent/tool.ts";
import { UserError } from "../../../base/errors.ts";
import type { Settings } from "../../../config/settings.ts";
import type { Sandbox } from "../sandbox.ts";

export function refuseMask(text: string, { secrets }: Settings): void {
  const mask = secrets.findMask(text);
  if (mask)
    throw new UserError(
      `Nothing was written: ${mask} hides a real value. Use edit_file on the text around it instead.`,
    );
}

export const writeFileTool = (sandbox: Sandbox, settings: Settings) =>
  defineTool({
    name: "write_file",
    description: "Create or overwrite a file in the working folder.",
    input: z.object({ path: z.string(), content: z.string() }),
    runs: WORKING_RUNS,
    async run({ path, content }, { signal, origin }) {
      refuseMask(content, settings);
      await sandbox.writeFile(path, content, signal, origin.audience);
      return `Wrote ${Buffer.byteLength(content)} bytes to ${path}.`;
    },
  });
