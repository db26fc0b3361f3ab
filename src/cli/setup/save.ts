// What setup writes, whether it asked or was given flags.

import type { Manifest } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import type { Settings } from "../../config/settings.ts";
import type { Change } from "../../config/sources.ts";
import { warn } from "../../console/output.ts";
import { type Entry, providerOf, toEndpoint } from "../../models/endpoint.ts";
import { say } from "../messages.ts";

/** Settings that would be wrong for another server, and for another model. */
const OF_THE_SERVER = ["api", "api_key", "extra_body"];
const OF_THE_MODEL = ["context_length", "max_output_tokens", "reasoning_effort", "vision", "price"];

function isSameServer({ config: { model } }: Settings, { provider, base_url }: Entry): boolean {
  return providerOf(model) === provider && model.base_url === base_url;
}

/** How to reach a provider, with what is set for it already. A saved key never follows to another address. */
export function connectionTo(settings: Settings, provider: string, address?: string): Entry {
  const { model } = settings.config;
  const server = { provider, base_url: address ?? (providerOf(model) === provider ? model.base_url : undefined) };
  return isSameServer(settings, server) ? { ...server, api: model.api, api_key: model.api_key } : server;
}

export function saveModel(settings: Settings, entry: Entry): void {
  const { model } = settings.config;
  const { id, key, provider } = toEndpoint(settings, entry, "model");
  const keepsServer = isSameServer(settings, entry);
  const stale = [...(keepsServer ? [] : OF_THE_SERVER), ...(keepsServer && id === model.default ? [] : OF_THE_MODEL)];
  const changes: Change[] = stale.map((name) => [["model", name], undefined]);
  // An unchanged value may be written as a reference.
  for (const [name, value] of Object.entries({ provider: entry.provider, base_url: entry.base_url, default: id }))
    if (value !== model[name as keyof typeof model]) changes.push([["model", name], value]);

  const hasOwnKey = keepsServer && model.api_key !== undefined;
  const reference = hasOwnKey ? /^\$\{(\w+)\}$/.exec(String(settings.written(["model", "api_key"])))?.[1] : undefined;
  const variable = hasOwnKey ? reference : provider.keyVariable;
  if (key && !variable) changes.push([["model", "api_key"], key]);
  save(settings, changes, key && variable ? { [variable]: key } : {});
}

/** The values in force, by key. */
export function credentialsOf({ config }: Settings, channel: string): Record<string, string> {
  const { credentials } = manifests[channel] as Manifest;
  return Object.fromEntries(credentials.map(({ key }) => [key, String(config.channels[channel]?.[key] ?? "")]));
}

export function saveChannel(settings: Settings, channel: string, values: Record<string, string>): void {
  const changes: Change[] = [];
  const variables: Record<string, string> = {};
  for (const { key, variable } of (manifests[channel] as Manifest).credentials) {
    const path = ["channels", channel, key];
    variables[variable] = values[key] ?? "";
    if (settings.written(path) !== undefined) changes.push([path, `\${${variable}}`]);
  }
  save(settings, changes, variables);
}

/** Values found in the environment are written too, since a service does not see this shell's. */
function save(settings: Settings, changes: Change[], variables: Record<string, string>): void {
  settings.change(changes, variables);
  for (const [name, value] of Object.entries(variables))
    if (settings.variable(name)?.trim() !== value) warn(say.shellOverrides({ name }));
}
