import { lookup as lookupWith } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import { UserError } from "../base/errors.ts";
import { proxyFor } from "../base/proxy.ts";
import { hostOf, portOf } from "../base/proxy-address.ts";
import { say } from "./messages.ts";

/** The old way to write an IPv4 address inside an IPv6 one, which ipaddr.js counts as unicast. */
const IPV4_COMPATIBLE = "::/96";
/** Proxies that take over DNS answer every name from these ranges, so such an answer says nothing. */
const PLACEHOLDERS = ["198.18.0.0/15", "fdfe:dcba:9876::/48"];
/** A name without a dot, or under a domain that only private networks use. */
const PRIVATE_NAME = /^[^.]*$|\.(localhost|localdomain|local|internal|intranet|private|corp|home|lan|arpa)$/;
/** Services such as nip.io resolve a name to the address that is written in it. */
const ADDRESS_IN_NAME = /(?<=^|[.-])(?=((?:\d{1,3}[.-]){3}\d{1,3})[.-])/g;
/** Where a proxy is needed, local DNS may never answer. */
const LOOKUP_MS = 5000;

const notPublic = ({ hostname }: URL): UserError => new UserError(say.notPublic({ hostname }));

/** A socket looks up only names. Those are checked after any question, since a look-up can itself carry data out. */
export function refusePrivateLiteral(url: URL, allowed: readonly string[]): void {
  if (isIP(hostOf(url)) && !mayReach(url, hostOf(url), allowed)) throw notPublic(url);
}

/** The way to `url` if it is public or allowed: through the owner's proxy, or by a socket that uses `lookup`. */
export async function routeTo(url: URL, allowed: readonly string[]): Promise<{ proxy?: URL; lookup?: LookupFunction }> {
  refusePrivateLiteral(url, allowed);
  const proxy = proxyFor(url);
  if (proxy && !isIP(hostOf(url)) && !(await mayReachByName(url, allowed))) throw notPublic(url);
  if (proxy) return { proxy };
  return {
    // Checks the very addresses that the socket is given, so a name cannot resolve one way now and another later.
    lookup: (hostname, options, done) =>
      lookupWith(hostname, { ...options, all: true }, (error, found) => {
        const reachable = found?.filter(({ address }) => mayReach(url, address, allowed)) ?? [];
        done(error ?? (reachable.length === 0 ? notPublic(url) : null), reachable);
      }),
  };
}

/** Whether `address`, to which the host of `url` resolves, is public or matches an entry of `allowed`. */
export function mayReach(url: URL, address: string, allowed: readonly string[]): boolean {
  const isPublic = ipaddr.process(address).range() === "unicast" && !isWithin(address, IPV4_COMPATIBLE);
  return isPublic || isListed(url, allowed) || allowed.some((entry) => isWithin(address, entry));
}

/**
 * For a name that a proxy will resolve. The proxy may pick any of its addresses, so all that local DNS knows must pass.
 * That may fail or lie, so the name itself must pass too.
 */
async function mayReachByName(url: URL, allowed: readonly string[]): Promise<boolean> {
  if (isListed(url, allowed)) return true;
  const answers = await Promise.race([
    lookup(url.hostname, { all: true }).catch(() => []),
    sleep(LOOKUP_MS, [], { ref: false }),
  ]);
  const known = answers
    .map(({ address }) => address)
    .filter((each) => !PLACEHOLDERS.some((range) => isWithin(each, range)));
  const name = url.hostname.replace(/\.+$/, "");
  // A public answer for a private name is a resolver's invention.
  if (PRIVATE_NAME.test(name))
    return known.length > 0 && known.every((address) => allowed.some((entry) => isWithin(address, entry)));
  const written = [...name.matchAll(ADDRESS_IN_NAME)].map(([, address = ""]) => address.replaceAll("-", "."));
  return [...known, ...written].every((address) => !ipaddr.isValid(address) || mayReach(url, address, allowed));
}

/** Whether an entry is its host, with its port or with none. */
export const isListed = (url: URL, allowed: readonly string[]): boolean =>
  allowed.some((entry) => [url.hostname, `${url.hostname}:${portOf(url)}`].includes(entry.toLowerCase()));

function isWithin(address: string, addressOrRange: string): boolean {
  const ip = ipaddr.process(address);
  if (ipaddr.isValid(addressOrRange)) return String(ipaddr.process(addressOrRange)) === String(ip);
  if (!ipaddr.isValidCIDR(addressOrRange)) return false;
  const [network, bits] = ipaddr.parseCIDR(addressOrRange);
  return network.kind() === ip.kind() && ip.match(network, bits);
}
