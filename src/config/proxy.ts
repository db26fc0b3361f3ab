import { type Proxies, useProxies } from "../base/proxy.ts";
import type { Settings } from "./settings.ts";

/** The setting, or else the usual variables. As for curl, a name in lower case comes first. */
export function proxiesOf(settings: Settings): Proxies {
  const variable = (name: string) => settings.variable(name.toLowerCase()) ?? settings.variable(name);
  const chosen = (name: string) => settings.config.proxy ?? variable(name) ?? variable("ALL_PROXY");
  return { plain: chosen("HTTP_PROXY"), secure: chosen("HTTPS_PROXY"), except: variable("NO_PROXY") };
}

/** Makes this process connect as the settings say, now and after each change. */
export function followProxy(settings: Settings): void {
  useProxies(proxiesOf(settings));
  settings.onChange(() => useProxies(proxiesOf(settings)));
}
