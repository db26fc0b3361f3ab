// Makes the programs in a sandbox find the door, and trust it.

import { createRequire } from "node:module";
import { dirname } from "node:path";
import { mayReach } from "../../../access/addresses.ts";
import { readText } from "../../../base/files.ts";
import { hostOf } from "../../../base/proxy-address.ts";
import { quote } from "../../../base/text.ts";
import { placeholderOf } from "../../network/keeper.ts";
import { PROXY_PORT } from "../workbench.ts";

/** Not in /tmp, which commands clear. */
const FOLDER = "/dev/shm/.limpet";
const PROXY = `http://127.0.0.1:${PROXY_PORT}`;
const SYSTEM_ROOTS = "/etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem";
const BUNDLE_VARIABLES = `SSL_CERT_FILE GIT_SSL_CAINFO CURL_CA_BUNDLE REQUESTS_CA_BUNDLE npm_config_cafile
  CARGO_HTTP_CAINFO DENO_CERT HEX_CACERTS_PATH`.split(/\s+/);
/** More are a copy of the system's, and would not fit in an argument. */
const MOST_EXTRA_ROOTS = 24;

/** Node's `fetch`, `http` and `https` ignore the proxy variables. undici is loaded only by a program that fetches. */
const NODE_PRELOAD = `let agent;
const load = () => (agent ??= new (require("./undici").EnvHttpProxyAgent)({ connectTimeout: 0 }));
const get = (_, key) => (typeof load()[key] === "function" ? agent[key].bind(agent) : agent[key]);
for (const version of [1, 2]) globalThis[Symbol.for("undici.globalDispatcher." + version)] ??= new Proxy({}, { get });
for (const client of [require("http"), require("https")]) {
  const direct = client.globalAgent.createConnection.bind(client.globalAgent);
  client.globalAgent.createConnection = (options, done) => {
    const { host, port, socketPath } = options;
    const isInside = (process.env.no_proxy ?? "").split(",").includes(host) || +port === ${PROXY_PORT};
    if (socketPath || isInside) return direct(options, done);
    const path = (host.includes(":") ? "[" + host + "]" : host) + ":" + port;
    require("http")
      .request("${PROXY}", { method: "CONNECT", path, agent: false })
      .on("connect", ({ statusCode }, socket) => {
        if (statusCode === 200) return done(null, client === require("http") ? socket : direct({ ...options, socket }));
        socket.destroy();
        done(new Error("The proxy answered " + statusCode + " for " + path));
      })
      .on("error", done)
      .end();
  };
}`;

const exported = (variables: Record<string, string>): string =>
  `export ${Object.entries(variables)
    .map(([name, value]) => quote(`${name}=${value}`))
    .join(" ")}`;

/** For bwrap, after `/dev/shm` is made. */
export const clientMounts = (): string[] => [
  "--ro-bind",
  dirname(createRequire(import.meta.url).resolve("undici")),
  `${FOLDER}/undici`,
];

/** Shell code for the start of a sandbox. pip would give up on a host after 15 seconds, while the owner is asked. */
export const proxyScript = (): string => `printf %s ${quote(NODE_PRELOAD)} >${FOLDER}/proxy.cjs
${exported({ http_proxy: PROXY, https_proxy: PROXY, HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY })}
${exported({ NODE_OPTIONS: `--require ${FOLDER}/proxy.cjs`, PIP_TIMEOUT: "300" })}`;

let extraRoots: string[] | undefined;

/** The private authorities that Limpet trusts, since the variables above override a program's own choice of them. */
function ownersRoots(): string[] {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  extraRoots ??= (file && readText(file)?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)) || [];
  return extraRoots.length <= MOST_EXTRA_ROOTS ? extraRoots : [];
}

/** The start of a sandbox whose TLS the door may end. Node has the public roots, and reading them again would slow its start. */
export const trustScript = (authority: string): string =>
  `echo ${quote([authority, ...ownersRoots()].join("\n"))} >${FOLDER}/own.pem
{ for roots in ${SYSTEM_ROOTS}; do cat $roots && break; done 2>/dev/null; echo; cat ${FOLDER}/own.pem; } >${FOLDER}/roots.pem
${exported(Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, `${FOLDER}/roots.pem`])))}
${exported({ NODE_EXTRA_CA_CERTS: `${FOLDER}/own.pem` })}`;

/** git asks its helper once a host has answered 401. */
export function credentialsScript(credentials: [name: string, hosts: string[]][]): string {
  const helpers = credentials.flatMap(([name, hosts]) =>
    hosts.map((host) => [
      `credential.${host}.helper`,
      `!f() { echo username=x-access-token; echo password=${placeholderOf(name)}; }; f`,
    ]),
  );
  const forGit = helpers.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return exported({ GIT_CONFIG_COUNT: String(helpers.length), ...Object.fromEntries(forGit) });
}

/** Shell code for each command. A name for loopback means the sandbox itself, unless the owner lists that name. */
export function loopbackScript(privateHosts: string[]): string {
  const hosts = privateHosts.map((entry) => entry.toLowerCase().replace(/(?<=^[^:]+|\]):\d+$/, ""));
  const isListed = (url: URL): boolean =>
    url.host === "localhost" ? hosts.includes(url.host) : mayReach(url, hostOf(url), hosts);
  const loopback = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"].map((host) => new URL(`http://${host}`));
  const inside = loopback.filter((url) => !isListed(url)).map(hostOf);
  return exported({ no_proxy: inside.join(), NO_PROXY: inside.join() });
}
