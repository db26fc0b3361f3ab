import { spawn } from "node:child_process";
import type { Command } from "commander";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { examples, print } from "../../console/output.ts";
import type { Access } from "./listen.ts";
import { say } from "./messages.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("dashboard")
    .description("print the dashboard's address, already signed in, and open it")
    .option("--no-open", "only print the address")
    .option("--trigger", "print how another program starts a job, with a token that opens nothing else")
    .addHelpText("after", examples("dashboard", "dashboard --no-open", "dashboard --trigger"))
    .action(async ({ open, trigger }: { open: boolean; trigger?: boolean }) => {
      const access = await askGateway<Access>(cli.home, "dashboard", trigger ? "trigger" : "dashboard");
      if (!access) throw new UserError(say.noGateway());
      const { url, token, code } = access;
      if (trigger) return print(`curl -H "Authorization: Bearer ${token}" -d "PAYLOAD" ${url}api/trigger/JOB`);
      print(`${url}#token=${encodeURIComponent(token)}`);
      if (open && process.stdout.isTTY) openInBrowser(`${url}#code=${code}`);
    });
}

/** A machine without a browser is no failure, since the address has been printed. */
function openInBrowser(address: string): void {
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  spawn(opener, [address], { stdio: "ignore", detached: true })
    .on("error", () => undefined)
    .unref();
}
