import type { Finding } from "../../channels/contract.ts";
import type { Settings } from "../config/settings.ts";
import { choose, tell } from "./dialog.ts";
import { say } from "./messages.ts";

/** Asks for an account until it passes `check`, or is kept all the same. Returns nothing if it is given up. */
export async function enterAccount<Account>(
  settings: Settings,
  ask: (last?: Account) => Promise<Account>,
  check: (account: Account) => Promise<Finding[]>,
): Promise<Account | undefined> {
  for (let account = await ask(); ; account = await ask(account)) {
    if (tell(settings, await check(account))) return account;
    const next = await choose(say.whatNow(), { enter: say.typeAgain(), save: say.saveAnyway(), skip: say.leaveOut() });
    if (next !== "enter") return next === "save" ? account : undefined;
  }
}
