import type { Finding } from "../../../channels/contract.ts";
import { isProxySet, routes } from "../../base/proxy.ts";
import { withoutLogin } from "../../base/proxy-address.ts";

/** Starts to note which way connections go. The function that it returns stops that, and tells. */
export function watchRoutes(): () => Finding[] {
  const hostsByWay = new Map<string, Set<string>>();
  const note = (host: string, proxy?: URL): void => {
    const way = proxy ? `Through ${withoutLogin(proxy)}` : "Direct";
    hostsByWay.set(way, (hostsByWay.get(way) ?? new Set<string>()).add(host));
  };
  routes.on("chosen", note);
  return () => {
    routes.off("chosen", note);
    if (!isProxySet()) return [{ ok: true, text: "None is set, so every connection was direct." }];
    if (hostsByWay.size === 0) return [{ ok: true, text: "One is set, but no connection was made." }];
    return [...hostsByWay].map(([way, hosts]) => ({ ok: true, text: `${way}: ${[...hosts].sort().join(", ")}` }));
  };
}
