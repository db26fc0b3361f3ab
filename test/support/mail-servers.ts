import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, listenOnLoopback } from "./ports.ts";
import { missing } from "./system.ts";

/** For `describe.skipIf(noMailServers())`. Both servers start only as root. */
export function noMailServers() {
  if (missing("dovecot", "smtpd", "unshare", "openssl")) return true;
  if (process.getuid() === 0) return false;
  if (process.env.CI === "true") throw new Error("Dovecot and OpenSMTPD need root");
  console.warn("Skipping: Dovecot and OpenSMTPD need root");
  return true;
}

/** A way to `port` whose connections can be counted and cut. */
export async function startRelay(port, host = "127.0.0.1") {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    sockets.add(near);
    for (const socket of [near, far])
      socket.on("error", () => {}).on("close", () => sockets.delete(near.destroy()) && far.destroy());
    near.pipe(far).pipe(near);
  });
  const drop = () => {
    for (const socket of sockets) socket.destroy();
  };
  return { port: await listenOnLoopback(server, host), sockets, drop, close: () => drop(server.close()) };
}

/** Speaks smtpd-filters(7). `judge(recipient)` may give a refusal, and a mail is accepted once `take` has resolved. */
function filterServer(judge, take) {
  return createServer({ noDelay: true }, (socket) => {
    const sessions = new Map();
    const onLine = async (line) => {
      if (line === "config|ready") {
        for (const phase of ["rcpt-to", "data-line", "commit"]) socket.write(`register|filter|smtp-in|${phase}\n`);
        return socket.write("register|ready\n");
      }
      const [kind, , , , phase, session, token, ...rest] = line.split("|");
      if (kind !== "filter") return;
      const value = rest.join("|");
      const answer = (type, text) => socket.write(`filter-${type}|${session}|${token}|${text}\n`);
      if (phase === "rcpt-to") {
        const refusal = judge(value);
        sessions.set(session, { recipients: [...(sessions.get(session)?.recipients ?? []), value], lines: [] });
        return answer("result", refusal ? `reject|${refusal}` : "proceed");
      }
      const { recipients, lines } = sessions.get(session);
      if (phase === "data-line") {
        lines.push(value.replace(/^\./, ""));
        return answer("dataline", value);
      }
      sessions.delete(session);
      await take(recipients, lines.join("\r\n"));
      answer("result", "proceed");
    };
    createInterface({ input: socket.on("error", () => {}) })
      .on("line", onLine)
      .on("error", () => {});
  });
}

/**
 * Real Dovecot and OpenSMTPD, with STARTTLS and passwords, for one `user`. Mail handed to `mxPort` for that address
 * reaches its inbox. What is sent through `submissionPort` passes `judge` and `take`, and never leaves the machine.
 * OpenSMTPD's socket and queue have fixed paths, so each pair runs in namespaces of its own.
 */
export async function startMailServers({ user, password, judge, take }) {
  const folder = mkdtempSync(join(tmpdir(), "limpet-mail-"));
  const path = (name) => join(folder, name);
  const write = (name, lines) => writeFileSync(path(name), `${lines.join("\n")}\n`);
  chmodSync(folder, 0o755);
  mkdirSync(path("home"));
  chmodSync(path("home"), 0o777);
  const certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert";
  execFileSync("openssl", certificate.split(" "), { cwd: folder, stdio: "ignore" });
  const filter = filterServer(judge, take);
  const filterPort = await listenOnLoopback(filter);
  const [imapPort, mxPort, submissionPort] = await Promise.all([freePort(), freePort(), freePort()]);

  write("users", [`${user}:{PLAIN}${password}`]);
  write("dovecot.conf", [
    ...[`base_dir=${path("run")}`, `state_dir=${path("state")}`, `log_path=${path("log")}`, "protocols=imap"],
    ...["listen=127.0.0.1", `ssl_cert=<${path("cert")}`, `ssl_key=<${path("key")}`, "auth_failure_delay=0"],
    ...[`mail_location=maildir:${path("home/%n")}`, "mail_fsync=never", "mail_max_userip_connections=100"],
    ...["passdb {", "driver=passwd-file", `args=${path("users")}`, "}"],
    ...["userdb {", "driver=static", `args=uid=nobody gid=nogroup home=${path("home/%n")}`, "}"],
    ...[
      "service imap-login {",
      "inet_listener imap {",
      `port=${imapPort}`,
      "}",
      "inet_listener imaps {",
      "port=0",
      "}",
      "}",
    ],
  ]);
  write("bridge", [`exec 3<>/dev/tcp/127.0.0.1/${filterPort}`, "cat <&3 &", "exec cat >&3"]);
  write("smtpd.conf", [
    'table everyone { "@" = nobody }',
    `table logins { "${user}" = "${execFileSync("openssl", ["passwd", "-6", password]).toString().trim()}" }`,
    ...[`pki local cert "${path("cert")}"`, `pki local key "${path("key")}"`],
    `filter tap proc-exec "bash ${path("bridge")}"`,
    `listen on 127.0.0.1 port ${mxPort}`,
    `listen on 127.0.0.1 port ${submissionPort} tls-require pki local auth <logins> filter tap`,
    `action box maildir "${path("home/%{rcpt.user}")}" virtual <everyone>`,
    "match from any for any action box",
  ]);
  const script = `mount -t tmpfs -o mode=755 none /run && mount -t tmpfs -o mode=755 none /var/spool &&
    { dovecot -F -c dovecot.conf & smtpd -d -f "$PWD/smtpd.conf" & } && read -r _`;
  // The servers end with the shell, which ends with its input, so they cannot outlive the tests.
  const child = spawn("unshare", ["--mount", "--pid", "--fork", "sh", "-c", script], { cwd: folder });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const log = () => output + readFileSync(path("log"), { flag: "a+" });

  async function close() {
    child.stdin.end();
    await exited;
    filter.close();
    rmSync(folder, { recursive: true, force: true });
  }

  for (const port of [imapPort, submissionPort])
    for (let tries = 0; ; tries++) {
      const socket = connect(port, "127.0.0.1");
      const greeted = await once(socket, "data").then(Boolean, () => false);
      socket.destroy();
      if (greeted) break;
      if (tries > 1200 || child.exitCode !== null) {
        const problem = new Error(`The mail servers did not start:\n${log()}`);
        await close();
        throw problem;
      }
      await sleep(25);
    }
  return { imapPort, mxPort, submissionPort, maildir: path(`home/${user.split("@")[0]}`), log, close };
}
