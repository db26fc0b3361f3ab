import { manifests } from "../../../../channels/table.ts";
import { looksSecret } from "../../../config/secrets.ts";
import { say } from "../messages.ts";
import type { OldHome } from "../old-home.ts";
import { isLogin } from "../shared.ts";
import type { Plan } from "./plan.ts";

/** Not secret by their names, though Limpet reads them. */
const ALSO_READ = ["OLLAMA_HOST", "SEARXNG_URL"];
/** The rivals' own, and their logins. */
const OF_NO_USE = /^(OPENCLAW|CLAWDBOT|HERMES|GATEWAY|SUDO|API_SERVER)_|OAUTH|^ANTHROPIC_TOKEN$/;

/** Such a variable comes only with its channel, which it would turn on. */
export const isCredential = (name: string): boolean =>
  Object.values(manifests).some(({ credentials }) => credentials.some(({ variable }) => variable === name));

export function planSettings(plan: Plan, { settings, commands }: OldHome): void {
  for (const [path, value] of settings)
    if (value !== undefined) plan.set(say.setting({ key: path.join(".") }), String(value), [[path, value]]);
  const allow = [...new Set(commands)];
  plan.set(say.freeCommands(), allow.join(", "), [[["terminal", "allow"], allow]]);
}

/** The variables that no model, channel or server has taken along. */
export function planVariables(plan: Plan, { variables }: OldHome): void {
  const rest = Object.entries(variables).filter(([name, value]) => value && !plan.handled.has(name));
  const others: string[] = [];
  for (const [name, value] of rest) {
    const isWanted = (looksSecret(name) || ALSO_READ.includes(name)) && !OF_NO_USE.test(name) && !isLogin(value);
    if (isWanted && !isCredential(name)) plan.set(say.variable({ name }), say.toEnv(), [], { [name]: value });
    else others.push(name);
  }
  if (others.length > 0) plan.leave(say.variables({ names: others.join(", ") }), say.otherVariables());
}
