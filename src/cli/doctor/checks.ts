// Checks that try the real thing. Setup uses them too.

import type { Finding, Manifest } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import type { App, OpenFeature } from "../../app/feature.ts";
import type { Status } from "../../app/status.ts";
import { joined } from "../../base/messages.ts";
import { isProxySet, routes } from "../../base/proxy.ts";
import { withoutLogin } from "../../base/proxy-address.ts";
import type { Settings } from "../../config/settings.ts";
import { attempt } from "../../console/findings.ts";
import { claimBot } from "../../gateway/bots.ts";
import { passiveHost } from "../../gateway/channels.ts";
import { absenceOf, retirementOf } from "../../models/choices.ts";
import { type Entry, endpointAt, mainEndpoint } from "../../models/endpoint.ts";
import { modelsAt } from "../../models/query.ts";
import { ModelError } from "../../models/types.ts";
import { TERMINAL_ORIGIN } from "../../store/origin.ts";
import { say } from "../messages.ts";

/** A local server may have to load the model first. */
const MODEL_WITHIN_MS = 120_000;
/** With less, the prompt and the tools leave little room for a conversation. */
const ROOMY_CONTEXT_TOKENS = 16_000;

/** Asks a question, since a provider lists its models for an account that has no credit too. */
export function checkModel({ models, agent, settings }: App): Promise<Finding[]> {
  const check = async (signal: AbortSignal): Promise<Finding[]> => {
    const choice = { only: true };
    await agent.ask("Reply with the word OK.", { origin: TERMINAL_ORIGIN, signal, choice });
    const { name, contextLength } = await models.describe(choice, signal);
    const text = say.modelAnswers({ name, tokens: contextLength.toLocaleString("en-US") });
    const fix = contextLength < ROOMY_CONTEXT_TOKENS ? say.smallContext() : undefined;
    return [{ ok: true, text, fix: retirementOf(mainEndpoint(settings)) ?? fix }];
  };
  return attempt(say.chooseAnotherModel(), check, MODEL_WITHIN_MS);
}

/** Fallbacks and auxiliary models may speak or draw, so their address and key are tried, and their ids looked up. */
export async function checkOtherModels({ settings }: App): Promise<Finding[]> {
  const { fallback_models, auxiliary } = settings.config;
  const check = (setting: string, entry: Entry): Promise<Finding[]> =>
    attempt(say.checkSetting({ setting }), async (signal) => {
      const endpoint = endpointAt(settings, entry, setting);
      const fix = retirementOf(endpoint);
      try {
        const absence = absenceOf(endpoint, await modelsAt(settings, endpoint.entry, signal, setting));
        if (absence) return [{ ok: false, text: absence, fix: joined([fix, say.checkSetting({ setting })], " ") }];
        return [{ ok: true, text: say.serverAnswers({ setting, model: endpoint.id }), fix }];
      } catch (error) {
        if (!(error instanceof ModelError && error.failure === "unknown-model")) throw error;
        return [{ ok: true, text: say.serverHasNoList({ setting }), fix }];
      }
    });
  const checks = [
    ...fallback_models.map((entry, at) => check(`fallback_models.${at}`, entry)),
    ...Object.entries(auxiliary).flatMap(([task, entry]) => (entry ? check(`auxiliary.${task}`, entry) : [])),
  ];
  return (await Promise.all(checks)).flat();
}

/** Tries a channel's credentials, or `unsaved` ones in their place. It receives nothing. */
export function checkCredentials(app: App, name: string, unsaved: Record<string, string> = {}): Promise<Finding[]> {
  const { title, credentials, open } = manifests[name] as Manifest;
  const { config, secrets } = app.settings;
  for (const { key, variable, secret } of credentials) if (secret) secrets.add(variable, unsaved[key] ?? "");
  return attempt(say.checkChannel({ title, name }), async (signal) => {
    const channel = await open({ ...config.channels[name], ...unsaved }, passiveHost(name, app));
    return channel.check(signal);
  });
}

export const missingVariables = ({ config }: Settings, name: string): string[] =>
  (manifests[name] as Manifest).credentials.flatMap(({ key, variable }) =>
    config.channels[name]?.[key] ? [] : variable,
  );

/** Nothing for a channel that has none of its credentials. */
export async function checkChannel(app: App, name: string, gateway?: Status): Promise<Finding[]> {
  const { title, credentials } = manifests[name] as Manifest;
  const own = app.settings.config.channels[name];
  const missing = missingVariables(app.settings, name);
  if (missing.length === credentials.length && !own?.owners.length) return [];
  if (missing.length > 0)
    return [{ ok: false, text: say.channelOff({ title, missing: missing.join(", ") }), fix: say.runSetup() }];

  const findings = await checkCredentials(app, name);
  if (own?.owners.length === 0) findings.push({ ok: false, text: say.noOwner(), fix: say.setupPairs() });
  const running = gateway?.channels.find((channel) => channel.name === name);
  if (!running)
    findings.push(
      ...(await attempt(say.runSetup(), async () => {
        claimBot(app.settings, name)();
        return [];
      })),
    );
  if (running?.problem)
    findings.push({
      ok: running.state === "connected",
      text: say.gatewayReports({ problem: running.problem }),
      fix: say.fixAndRestart(),
    });
  return findings;
}

/** The features' own checks, by their headings. */
export const checksOf = ({ extensions }: App): NonNullable<OpenFeature["checks"]> =>
  Object.assign({}, ...extensions.all.map(({ checks }) => checks));

/** Starts to note which way connections go. The function that it returns stops that, and tells. */
export function watchRoutes(): () => Finding[] {
  const hostsByProxy = new Map<string, Set<string>>();
  const note = (host: string, proxy?: URL): void => {
    const way = proxy ? withoutLogin(proxy) : "";
    hostsByProxy.set(way, (hostsByProxy.get(way) ?? new Set<string>()).add(host));
  };
  routes.on("chosen", note);
  return () => {
    routes.off("chosen", note);
    if (!isProxySet()) return [{ ok: true, text: say.noProxy() }];
    if (hostsByProxy.size === 0) return [{ ok: true, text: say.proxyUnused() }];
    return [...hostsByProxy].map(([way, hosts]) => ({
      ok: true,
      text: joined([way ? say.throughProxy({ proxy: way }) : say.direct(), [...hosts].sort().join(", ")], ": "),
    }));
  };
}
