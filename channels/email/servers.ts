import type { Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { ImapFlow, type ImapTransport } from "imapflow";
import { createTransport, type Transporter } from "nodemailer";
import { openSocket, proxyFor } from "../../src/base/proxy.ts";
import { hostOf } from "../../src/base/proxy-address.ts";
import { ChannelError } from "../contract.ts";
import { say } from "./messages.ts";
import type { EmailSettings } from "./settings.ts";

type Protocol = "imap" | "smtp";

export type Account = Pick<EmailSettings, "address" | "password" | "user" | Protocol>;

const TLS_PORTS = { imap: 993, smtp: 465 };
const LOOPBACK = /^(localhost|127\.0\.0\.1|::1)$/;
const SILENCE_MS = 60_000;
// Renewing IDLE keeps routers from forgetting the connection, and shows whether it is alive.
const RENEW_IDLE_MS = 4 * 60_000;

/** Only on this machine may a server do without TLS or have a certificate of its own making. */
function serverOf(protocol: Protocol, settings: Account) {
  const written = settings[protocol];
  const url = URL.parse(written.includes("://") ? written : `${protocol}://${written}`);
  if (!url?.hostname || url.username || !url.protocol.startsWith(protocol))
    throw new ChannelError("fatal", say.badServer({ protocol }));
  const [host, port] = [hostOf(url), Number(url.port || TLS_PORTS[protocol])];
  url.port = String(port);
  const secure = url.protocol === `${protocol}s:` || port === TLS_PORTS[protocol];
  const isRemote = !LOOPBACK.test(host);
  const auth = { user: settings.user ?? settings.address, pass: settings.password };
  return {
    url,
    options: { host, port, secure, auth, tls: { rejectUnauthorized: isRemote } },
    mustUpgrade: isRemote && !secure,
  };
}

export function failureOf(protocol: Protocol, error: unknown): ChannelError {
  if (error instanceof ChannelError) return error;
  const { authenticationFailed, serverResponseCode, code, responseCode, responseText, message } = Object(error);
  const name = protocol.toUpperCase();
  const isForGood = responseCode >= 500;
  // A server whose password database is down, or that has too many connections, also refuses the login.
  const isBadLogin = authenticationFailed && !/^(UNAVAILABLE|LIMIT|INUSE|SERVERBUG)$/.test(serverResponseCode);
  if (isBadLogin || (code === "EAUTH" && isForGood)) return new ChannelError("fatal", say.badLogin({ protocol: name }));
  const isRefused = isForGood && /^(EENVELOPE|EMESSAGE)$/.test(code);
  return new ChannelError(
    isRefused ? "permanent" : "transient",
    say.failed({ protocol: name, cause: responseText ?? message }),
  );
}

/** ImapFlow's own `proxy` option loses a greeting that arrives together with a SOCKS server's answer. */
function transportOver(socket: Socket): ImapTransport {
  const upgrade: NonNullable<ImapTransport["upgrade"]> = (_plain, { host, servername, tls }, onSecure) =>
    connectTls({ ...tls, socket, host, servername }, onSecure);
  return {
    upgrade,
    connect(options, onConnect) {
      if (options.secure) return upgrade(socket, options, onConnect);
      queueMicrotask(onConnect);
      return socket;
    },
  };
}

/** Logs in and opens the inbox for reading only. The connection lasts until `signal` aborts or it is closed. */
export async function openInbox(settings: Account, signal: AbortSignal) {
  signal.throwIfAborted();
  const { url, options, mustUpgrade } = serverOf("imap", settings);
  const tunnel =
    proxyFor(url) && (await openSocket(url, signal).catch((error) => Promise.reject(failureOf("imap", error))));
  const client = new ImapFlow({
    ...options,
    transport: tunnel && transportOver(tunnel),
    doSTARTTLS: mustUpgrade || undefined,
    logger: false,
    autoIdleDelay: 100,
    maxIdleTime: RENEW_IDLE_MS,
    socketTimeout: RENEW_IDLE_MS + SILENCE_MS,
  });
  const close = (): void => client.close();
  signal.addEventListener("abort", close);
  client.on("error", close).on("close", () => signal.removeEventListener("abort", close));
  try {
    await client.connect();
    return { client, validity: String((await client.mailboxOpen("INBOX", { readOnly: true })).uidValidity) };
  } catch (error) {
    close();
    throw failureOf("imap", error);
  }
}

/** Runs `work` on a connection of its own, which `signal` cuts. */
export async function withSmtp<Result>(
  settings: Account,
  signal: AbortSignal,
  work: (transport: Transporter) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const { url, options, mustUpgrade } = serverOf("smtp", settings);
  const transport = createTransport({
    ...options,
    requireTLS: mustUpgrade,
    socketTimeout: SILENCE_MS,
    disableFileAccess: true,
    disableUrlAccess: true,
    getSocket(_options, done) {
      openSocket(url, signal).then((connection) => done(null, { connection }), done);
    },
  });
  return work(transport).catch((error: unknown) => {
    throw failureOf("smtp", error);
  });
}
