// The email channel's connections, with a deadline and with errors that name this feature's settings.

import type { ImapFlow } from "imapflow";
import type { Transporter } from "nodemailer";
import { type Account, failureOf, openInbox, withSmtp } from "../../../channels/email/servers.ts";
import { unlessAborted, withDeadline } from "../../base/abort.ts";
import { UserError } from "../../base/errors.ts";
import { say } from "./messages.ts";

const WITHIN_SECONDS = 120;

function withServer<Result>(
  protocol: "imap" | "smtp",
  account: Account,
  parent: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const name = protocol.toUpperCase();
  const overdue = () => new UserError(say.overdue({ protocol: name, seconds: WITHIN_SECONDS }));
  return withDeadline(parent, WITHIN_SECONDS * 1000, overdue, async (signal) => {
    for (const key of ["password", protocol] as const) if (!account[key]) throw new UserError(say.missing({ key }));
    return unlessAborted(work(signal), signal).catch((error: unknown) => {
      if (error instanceof UserError || signal.aborted) throw error;
      const { text } = failureOf(protocol, error);
      const own = {
        "email.badLogin": say.badLogin({ protocol: name }),
        "email.badServer": say.badServer({ protocol }),
      };
      throw new UserError(own[text.key as keyof typeof own] ?? text);
    });
  });
}

/** The inbox is open, for reading only. */
export const withMailbox = <Result>(
  account: Account,
  parent: AbortSignal,
  work: (client: ImapFlow) => Promise<Result>,
): Promise<Result> =>
  withServer("imap", account, parent, async (signal) => {
    const { client } = await openInbox(account, signal);
    return work(client).finally(() => client.close());
  });

export const withTransport = <Result>(
  account: Account,
  parent: AbortSignal,
  work: (transport: Transporter) => Promise<Result>,
): Promise<Result> => withServer("smtp", account, parent, (signal) => withSmtp(account, signal, work));
