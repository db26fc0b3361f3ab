import ipaddr from "ipaddr.js";

/** The old way to write an IPv4 address inside an IPv6 one, which ipaddr.js counts as unicast. */
const IPV4_COMPATIBLE = "::/96";

/** Whether `address`, to which the host of `url` resolves, is public or matches an entry of `allowed`. */
export function mayReach(url: URL, address: string, allowed: readonly string[]): boolean {
  const isPublic = ipaddr.process(address).range() === "unicast" && !isWithin(address, IPV4_COMPATIBLE);
  const names = [url.hostname, `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`];
  return isPublic || allowed.some((entry) => names.includes(entry.toLowerCase()) || isWithin(address, entry));
}

function isWithin(address: string, addressOrRange: string): boolean {
  const ip = ipaddr.process(address);
  if (ipaddr.isValid(addressOrRange)) return String(ipaddr.process(addressOrRange)) === String(ip);
  if (!ipaddr.isValidCIDR(addressOrRange)) return false;
  const [network, bits] = ipaddr.parseCIDR(addressOrRange);
  return network.kind() === ip.kind() && ip.match(network, bits);
}
