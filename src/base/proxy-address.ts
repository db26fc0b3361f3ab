// The parts of a proxy's address, and of the addresses that are reached through it.

import { isIP } from "node:net";
import { unescape as decode } from "node:querystring";
import { ExplainedError, UserError } from "./errors.ts";
import { defineMessages } from "./messages.ts";

export const say = defineMessages("proxy", {
  badVariable:
    "The proxy cannot be used. HTTPS_PROXY, HTTP_PROXY and ALL_PROXY must each be an http://, https:// or socks5:// address, such as http://127.0.0.1:7890",
  unreachable: "The proxy {proxy} cannot be reached: {cause}",
  notConnected: "The proxy {proxy} did not connect to {host}: {cause}",
  badLogin: "it wants another user name or password (HTTP 407)",
  overdue: "no answer in time",
});

export const overdue = (): Error => Object.assign(new ExplainedError(say.overdue()), { code: "ETIMEDOUT" });

/** Its message holds no credentials, and may be shown. */
export class ProxyError extends UserError {}

/** As for curl, an address without a scheme is an HTTP proxy's. Names are always left to the proxy to resolve. */
export function parseProxy(written: string): URL | undefined {
  const url = URL.parse(written.includes("://") ? written.replace(/^socks(5h)?:/i, "socks5:") : `http://${written}`);
  // A path means that a password was not percent-encoded, and part of it was taken for the host.
  if (!url?.hostname || !/^(https?|socks5):$/.test(url.protocol) || /[^/]/.test(url.pathname + url.search + url.hash))
    return undefined;
  if (url.protocol === "socks5:") url.port ||= "1080";
  return url;
}

export const loginOf = ({ username, password }: URL) => ({ user: decode(username), password: decode(password) });
export const withoutLogin = ({ protocol, host }: URL): string => `${protocol}//${host}`;

export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, "");
export const portOf = ({ port, protocol }: URL): number => Number(port || (/^(http|ws):$/.test(protocol) ? 80 : 443));
export const addressOf = (host: string, port: number | string): string =>
  isIP(host) === 6 ? `[${host}]:${port}` : `${host}:${port}`;
