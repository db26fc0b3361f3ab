import { log } from "@clack/prompts";
import type { Finding } from "../../../channels/contract.ts";
import type { Account } from "../../../channels/email/servers.ts";
import type { Settings } from "../../config/settings.ts";
import { enterAccount } from "../../console/connect.ts";
import { enter } from "../../console/dialog.ts";
import { attempt } from "../../console/findings.ts";
import { worded } from "../../console/output.ts";
import { say } from "./messages.ts";
import { withMailbox, withTransport } from "./servers.ts";
import { accountOf } from "./settings.ts";

export async function check(account: Account): Promise<Finding[]> {
  const findings = await Promise.all([
    attempt(say.networkFix({ protocol: "imap" }), (signal) =>
      withMailbox(account, signal, async () => [{ ok: true, text: say.readable({ address: account.address }) }]),
    ),
    attempt(say.networkFix({ protocol: "smtp" }), async (signal) => {
      await withTransport(account, signal, (transport) => transport.verify());
      return [{ ok: true, text: say.canSend() }];
    }),
  ]);
  return findings.flat();
}

/** Only offered: the owner sees each server before the password goes there. */
function usualFor(address: string): Account {
  const domain = address.split("@").at(-1)?.toLowerCase() ?? "";
  const servers = /^(icloud|me|mac)\.com$/.test(domain)
    ? { imap: "imap.mail.me.com", smtp: "smtp.mail.me.com:587" }
    : { imap: `imap.${domain}`, smtp: `smtp.${domain}` };
  return { address, password: "", ...servers };
}

export async function connect(settings: Settings): Promise<void> {
  log.info(worded(say.setupSteps()));
  async function ask(last = accountOf(settings.config)): Promise<Account> {
    const address = await enter(say.askAddress(), { current: last.address });
    const known = address === last.address ? last : usualFor(address);
    const password = await enter(say.askPassword(), { secret: true, current: known.password });
    const imap = await enter(say.askImap(), { current: known.imap });
    const smtp = await enter(say.askSmtp(), { current: known.smtp });
    const user = await enter(say.askUser(), { current: known.user ?? address });
    return { address, password, imap, smtp, user: user === address ? undefined : user };
  }
  const account = await enterAccount(settings, ask, check);
  if (account) settings.change(Object.entries(account).map(([key, value]) => [["mail", key], value]));
}
