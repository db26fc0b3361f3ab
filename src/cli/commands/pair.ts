import type { Command } from "commander";
import { CODE_LIFE_MS } from "../../access/pairing.ts";
import type { Cli } from "../../app/feature.ts";
import { formatDuration } from "../../base/duration.ts";
import { examples, print } from "../../console/output.ts";
import { say } from "../messages.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("pair")
    .description("print a one-time code; whoever sends it to the bot becomes an owner")
    .option("--guest", "add them as a guest instead")
    .option("--person <who>", "link the account to a name under `people`, or to another account")
    .addHelpText("after", examples("pair", "pair --guest", "pair --guest --person telegram:1002"))
    .action(({ guest, person }: { guest?: boolean; person?: string }) =>
      cli.withApp(({ pairing }) => {
        print(pairing.invite(guest ? "guest" : "owner", person).code);
        console.error(String(say.pairingCode({ life: formatDuration(CODE_LIFE_MS) })));
      }),
    );
}
