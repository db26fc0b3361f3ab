import type { Finding, Manifest } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import { CODE_LIFE_MS } from "../../access/pairing.ts";
import type { App, Cli } from "../../app/feature.ts";
import { ConfigError, UsageError, UserError } from "../../base/errors.ts";
import { languageFor } from "../../base/languages.ts";
import { asDuration, joined, type Text } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import { allOk, maskFindings, printFinding } from "../../console/findings.ts";
import { print, speak } from "../../console/output.ts";
import { detectModel } from "../../models/detect.ts";
import { connectionProblem, type Entry, providerOf, toEndpoint } from "../../models/endpoint.ts";
import { listModels } from "../../models/query.ts";
import { ModelError } from "../../models/types.ts";
import { checkCredentials, checkModel, checksOf, missingVariables } from "../doctor/checks.ts";
import { say } from "../messages.ts";
import { connectionTo, credentialsOf, saveChannel, saveModel } from "./save.ts";
import { installService } from "./service.ts";

export interface Flags {
  provider?: string;
  model?: string;
  baseUrl?: string;
  keyEnv?: string;
  channel?: string[];
  owner?: string[];
  timezone?: string;
  language?: string;
  service?: boolean;
  check: boolean;
}

const { signal } = new AbortController();

/** Setup without questions. A key or token that is refused is not saved. */
export async function setUpFromFlags(cli: Cli, app: App, flags: Flags): Promise<void> {
  const { settings, pairing } = app;
  const show = (area: string, findings: Finding[]): boolean => {
    for (const finding of maskFindings(findings, settings.secrets)) printFinding(area, finding);
    return allOk(findings);
  };
  speak(languageFor(flags.language) ?? settings.config.language);
  const owners = (flags.owner ?? []).map(parseOwner);
  for (const name of [...(flags.channel ?? []), ...owners.map(({ channel }) => channel)])
    requireCredentials(settings, name);

  for (const key of ["timezone", "language"] as const) if (flags[key]) settings.change([[[key], flags[key]]]);
  const entry = await modelOf(settings, flags);
  if (flags.check) await requireKeyAccepted(settings, entry);
  saveModel(settings, entry);
  const failed: Text[] = flags.check && !show("model", await checkModel(app)) ? [say.theModel()] : [];

  for (const name of settings.channelsOn)
    if (flags.check && !show(name, await checkCredentials(app, name))) failed.push(name);
    else saveChannel(settings, name, credentialsOf(settings, name));
  for (const { channel, id } of owners) settings.append(["channels", channel, "owners"], id);
  // Limpet works without a sandbox, by asking before each command.
  if (flags.check) show("sandbox", (await checksOf(app).sandbox?.()) ?? []);
  if (failed.length > 0) throw new UserError(say.setupUnfinished({ failed: joined(failed, ", ") }));

  const life = asDuration(CODE_LIFE_MS);
  for (const name of settings.ownerless) print(say.howToOwn({ name, code: pairing.invite("owner").code, life }));
  if (flags.service && !show("service", [await installService(cli, settings)]))
    throw new UserError(say.serviceNotRunning());
}

function parseOwner(account: string): { channel: string; id: string } {
  const [, channel = "", id = ""] = /^(\w+):(\S+)$/.exec(account) ?? [];
  if (Object.hasOwn(manifests, channel)) return { channel, id };
  throw new UsageError(say.badOwner({ account }));
}

function requireCredentials(settings: Settings, name: string): void {
  const { title } = manifests[name] as Manifest;
  const missing = missingVariables(settings, name);
  if (missing.length > 0) throw new ConfigError(say.needsVariables({ title, missing: missing.join(", ") }));
}

/** The flags, over what is set already, over what is at hand. */
async function modelOf(settings: Settings, flags: Flags): Promise<Entry> {
  const { model } = settings.config;
  const named = flags.provider ?? providerOf(model) ?? (flags.baseUrl && "custom");
  const found = named ? undefined : await detectModel(settings, signal);
  const provider = named ?? found?.provider;
  if (!provider) throw new ConfigError(say.noModel());
  const entry = connectionTo(settings, provider, flags.baseUrl ?? found?.base_url);
  entry.model = flags.model ?? (provider === providerOf(model) ? model.default : found?.default);
  if (flags.keyEnv) {
    entry.api_key = settings.variable(flags.keyEnv);
    // Not named: it may be a key that was given by mistake.
    if (!entry.api_key) throw new ConfigError(say.keyEnvUnset());
  }
  const endpoint = toEndpoint(settings, entry, "model");
  const problem = connectionProblem(endpoint);
  if (problem) throw new ConfigError(endpoint.baseUrl ? problem.text : say.needsBaseUrl({ provider }));
  if (!endpoint.id) throw new ConfigError(say.noDefaultModel({ provider }));
  return entry;
}

async function requireKeyAccepted(settings: Settings, entry: Entry): Promise<void> {
  await listModels(settings, entry, signal).catch((error: unknown) => {
    // Some servers have no list.
    if (!(error instanceof ModelError && error.failure === "unknown-model")) throw error;
  });
}
