import { manifests } from "../../../channels/table.ts";
import { looksSecret } from "../../config/secrets.ts";
import type { OldHome } from "../old-home.ts";
import type { Plan } from "./plan.ts";

/** Not secret by their names, though Limpet reads them. */
const ALSO_READ = ["OLLAMA_HOST", "SEARXNG_URL"];
/** The rivals' own, and their logins. */
const OF_NO_USE = /^(OPENCLAW|CLAWDBOT|HERMES|GATEWAY|SUDO|API_SERVER)_|OAUTH|^ANTHROPIC_TOKEN$/;

export function planSettings(plan: Plan, { settings, commands }: OldHome): void {
  for (const [path, value] of settings)
    if (value !== undefined) plan.set(`Setting ${path.join(".")}`, String(value), [[path, value]]);
  const allow = [...new Set(commands)];
  plan.set("Commands that need no asking", allow.join(", "), [[["terminal", "allow"], allow]]);
}

/** The variables that no model, channel or server has taken along. */
export function planVariables(plan: Plan, { variables }: OldHome): void {
  // A token in .env would turn its channel on.
  const credentials = Object.values(manifests).flatMap((each) => each.credentials.map(({ variable }) => variable));
  const rest = Object.entries(variables).filter(([name, value]) => value && !plan.handled.has(name));
  const others: string[] = [];
  for (const [name, value] of rest) {
    const isWanted = (looksSecret(name) || ALSO_READ.includes(name)) && !OF_NO_USE.test(name);
    if (isWanted && !credentials.includes(name)) plan.set(`Variable ${name}`, "to .env", [], { [name]: value });
    else others.push(name);
  }
  if (others.length > 0)
    plan.leave(
      `Variables ${others.join(", ")}`,
      `They are ${plan.title}'s own, or no secrets. Add to .env any that a skill needs.`,
    );
}
