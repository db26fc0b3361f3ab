import { valueAt } from "../../../config/yaml.ts";
import { at, entriesAt, jsonOf, listAt, numberAt, textAt, textsAt } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldModel } from "../old-home.ts";
import { keyVariableOf } from "../plan/models.ts";
import { effortOf, isLogin } from "../shared.ts";
import type { Claw } from "./config.ts";

const APIS: Record<string, string> = {
  "openai-completions": "chat",
  "openai-responses": "responses",
  "anthropic-messages": "anthropic",
};

/** Adds the keys of its auth profiles to the variables, where `modelNamed` finds them. */
export function readKeys(claw: Claw): void {
  const { source, stateDb, agentDb } = claw;
  const stores = [
    source.json(`agents/${claw.agentId}/agent/auth-profiles.json`),
    jsonOf(
      stateDb.rows("SELECT value_json FROM config_machine_state WHERE state_key = 'authProfiles.store'")[0]?.value_json,
    ),
    jsonOf(agentDb.rows("SELECT store_json FROM auth_profile_store WHERE store_key = 'primary'")[0]?.store_json),
  ];
  const seen = new Set<string>();
  for (const [id, profile] of new Map(stores.flatMap((store) => entriesAt(store, "profiles")))) {
    const provider = textAt(profile, "provider") ?? String(id.split(":")[0]);
    const isKey = at(profile, "type") === "api_key";
    const key = isKey ? claw.secret(at(profile, "keyRef") ?? at(profile, "key"), say.key({ name: id })) : undefined;
    if (!isKey && provider === "openai") claw.hasChatGptLogin = true;
    if (!isKey || isLogin(key ?? "")) source.leave(say.login({ name: id }), say.unsharedLogin());
    else if (seen.has(provider)) source.leave(say.key({ name: id }), say.oneKey());
    else if (key) {
      seen.add(provider);
      claw.variables[keyVariableOf(provider)] = key;
    }
  }
  for (const provider of Object.keys(Object(source.json("credentials/oauth.json"))))
    source.leave(say.login({ name: provider }), say.unsharedLogin());
}

/** `name` is `provider/model`, or an alias. */
export function modelNamed(claw: Claw, name: string): OldModel {
  const aliased = entriesAt(claw.agent, "models").find(([, entry]) => textAt(entry, "alias") === name)?.[0] ?? name;
  const [, provider = "anthropic", id = aliased] = /^([^/]+)\/(.+)/.exec(aliased) ?? [];
  const server = valueAt(claw.config, ["models", "providers", provider]);
  const listed = listAt(server, "models").find((model) => textAt(model, "id") === id);
  const api = textAt(listed, "api") ?? textAt(server, "api");
  const key = claw.secret(at(server, "apiKey"), say.keyOf({ provider })) ?? claw.variables[keyVariableOf(provider)];
  return {
    provider: provider === "openai" && !key && !server && claw.hasChatGptLogin ? "chatgpt" : provider,
    id,
    baseUrl: textAt(server, "baseUrl"),
    api: api && (APIS[api] ?? api),
    key: key && isLogin(key) ? claw.source.leave(say.login({ name: provider }), say.unsharedLogin()) : key,
    contextLength: numberAt(listed, "contextWindow"),
  };
}

export function readModels(claw: Claw): OldModel[] {
  const models = textsAt(claw.agent, "model", "model.primary", "model.fallbacks").map((name) => modelNamed(claw, name));
  if (models[0]) models[0].effort = effortOf(claw.agent.thinkingDefault);
  for (const [name] of entriesAt(claw.config, "models.providers"))
    if (!models.some(({ provider }) => provider === name))
      claw.source.leave(say.provider({ name }), say.unusedProvider());
  return models;
}
