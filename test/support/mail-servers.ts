import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { createServer as createTlsServer, TLSSocket } from "node:tls";
import { promisify } from "node:util";
import { freePort, listenOnLoopback } from "./ports.ts";
import { missing } from "./system.ts";

const run = promisify(execFile);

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

/**
 * Debian 12's OpenSMTPD fails every TLS handshake, and takes no password without TLS. So this door in front of it
 * does TLS and AUTH, and passes on all else. `judge(recipient)` may give a refusal, and `take` gets each mail.
 */
function admit(socket, { keys, login, mxPort, judge, take }) {
  const far = connect({ port: mxPort, host: "127.0.0.1", noDelay: true }).on("error", () => socket.destroy());
  const recipients = [];
  let [near, reader, isLoggedIn, lines] = [];
  const answer = (line) => near.write(`${line}\r\n`);
  far.on("data", (data) => near.write(String(data).replace("250 HELP", "250 AUTH PLAIN")));

  function read(stream) {
    near = stream.on("error", () => {}).on("close", () => far.destroy());
    reader = createInterface({ input: near, crlfDelay: Infinity })
      .on("line", onLine)
      .on("error", () => {});
  }

  async function onLine(line) {
    if (line === "STARTTLS" && !near.encrypted) {
      reader.close();
      answer("220 Ready");
      return read(new TLSSocket(socket, { isServer: true, ...keys }));
    }
    if (!near.encrypted)
      return answer(line.startsWith("EHLO ") ? "250-localhost\r\n250 STARTTLS" : "530 5.7.0 TLS first");
    if (lines && line === ".") await take(recipients.splice(0), lines.join("\r\n"));
    if (line === ".") lines = undefined;
    else if (lines) lines.push(line.replace(/^\./, ""));
    else if (line.startsWith("AUTH ")) {
      isLoggedIn = line === `AUTH PLAIN ${btoa(login)}`;
      return answer(isLoggedIn ? "235 2.0.0 Accepted" : "535 5.7.8 Authentication failed");
    } else if (line.startsWith("RCPT ")) {
      recipients.push(/<(.*)>/.exec(line)[1]);
      const refusal = isLoggedIn ? judge(recipients.at(-1)) : "530 5.7.0 Authentication required";
      if (refusal) return answer(refusal);
    } else if (line === "DATA") lines = [];
    far.write(`${line}\r\n`);
  }
  read(socket);
}

/**
 * Real Dovecot and OpenSMTPD, for one `user`. Mail handed to `mxPort` for that address reaches its inbox. What is sent
 * through `submissionPort` (STARTTLS) or `smtpsPort` passes `judge` and `take`, and never leaves the machine.
 * OpenSMTPD's socket and queue have fixed paths, so each pair runs in namespaces of its own.
 */
export async function startMailServers({ user, password, judge, take }) {
  const folder = mkdtempSync(join(tmpdir(), "limpet-mail-"));
  const path = (name) => join(folder, name);
  const write = (name, lines) => writeFileSync(path(name), `${lines.join("\n")}\n`);
  chmodSync(folder, 0o755);
  mkdirSync(path("home"));
  chmodSync(path("home"), 0o777);
  const certificate =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost -keyout key -out cert -addext subjectAltName=DNS:localhost,DNS:*.far.test";
  execFileSync("openssl", certificate.split(" "), { cwd: folder, stdio: "ignore" });
  const keys = { key: readFileSync(path("key")), cert: readFileSync(path("cert")) };
  const onClient = (socket) => admit(socket, { keys, login: `\0${user}\0${password}`, mxPort, judge, take });
  const doors = [createServer({ noDelay: true }, onClient), createTlsServer(keys, onClient)];
  const [submissionPort, smtpsPort] = await Promise.all(doors.map((door) => listenOnLoopback(door)));
  const [imapPort, mxPort] = await Promise.all([freePort(), freePort()]);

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
  write("smtpd.conf", [
    'table everyone { "@" = nobody }',
    `listen on 127.0.0.1 port ${mxPort}`,
    `action box maildir "${path("home/%{rcpt.user}")}" virtual <everyone>`,
    "match from any for any action box",
  ]);
  const script = `mount -t tmpfs -o mode=755 none /run && mount -t tmpfs -o mode=755 none /var/spool &&
    { dovecot -F -c dovecot.conf & smtpd -d -f "$PWD/smtpd.conf" & cat <&0 & wait -n; }`;
  // All end with the shell, which ends with its input or either server, so none can outlive the tests.
  const child = spawn("unshare", ["--mount", "--pid", "--fork", "bash", "-c", script], { cwd: folder });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const log = () => output + readFileSync(path("log"), { flag: "a+" });

  async function close() {
    child.stdin.destroy();
    await exited;
    for (const door of doors) door.close();
    rmSync(folder, { recursive: true, force: true });
  }

  for (const port of [imapPort, mxPort])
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
  // Dovecot numbers the mails that it finds together by their file names, which are random.
  const numberNewMail = () =>
    run("doveadm", ["-c", path("dovecot.conf"), "mailbox", "status", "-u", user, "uidnext", "INBOX"]);
  return {
    numberNewMail,
    certificateFile: path("cert"),
    imapPort,
    mxPort,
    submissionPort,
    smtpsPort,
    maildir: path(`home/${user.split("@")[0]}`),
    log,
    close,
  };
}
