import type { Command } from "commander";
import type { Finding } from "../../../channels/contract.ts";
import type { Cli } from "../../app/feature.ts";
import { printFinding } from "../../console/findings.ts";
import { examples, print, printJson } from "../../console/output.ts";
import { examine } from "../doctor/examine.ts";
import { say } from "../messages.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("doctor")
    .description("check the settings, database, model, channels, sandbox and MCP, and give the fix for each failure")
    .option("--live", "also give the model five short tasks in a throw-away home, and report the cost")
    .option("--json", "print JSON")
    .addHelpText("after", examples("doctor", "doctor --live", "doctor --json"))
    .action(async ({ live = false, json }: { live?: boolean; json?: boolean }) => {
      const rows: (Finding & { area: string })[] = [];
      await examine(cli, live, (area, findings) => {
        rows.push(...findings.map((finding) => ({ area, ...finding })));
        if (!json) for (const finding of findings) printFinding(area, finding);
      });
      const failed = rows.filter(({ ok }) => !ok);
      if (json) printJson(rows);
      else
        print(
          `\n${failed.length > 0 ? say.checksFailed({ failed: failed.length, total: rows.length }) : say.allIsWell()}`,
        );
      if (failed.length > 0) process.exitCode = failed.some(({ area }) => area === "settings") ? 78 : 1;
    });
}
