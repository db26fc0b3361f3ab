import { mapStrings } from "../../../config/yaml.ts";
import { entryFor } from "../../mcp/entry.ts";
import { fieldsOf } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldHome, OldServer } from "../old-home.ts";
import type { Plan } from "./plan.ts";

const PLAIN_HEADER = /^(accept|content-type|user-agent|[\w-]+-version)$/i;
/** A token that nothing labels as one, as in an address's path or inside JSON. */
const TOKEN = /(?<=\bBearer )(?!\$\{)[\w.~+/=-]+|(?<!\$\{|[\w-])(?=[\w-]*\d[\w-]*\d)(?=[\w-]*[a-z])[\w-]{24,}/gi;

export function planServers(plan: Plan, old: OldHome): void {
  for (const server of old.servers) {
    const what = say.server({ name: server.name });
    const made = plan.checked(what, () => withoutSecrets(server));
    if (!made) continue;
    const { entry, variables } = made;
    for (const [, name = ""] of JSON.stringify(entry).matchAll(/\$\{(\w+)\}/g))
      if (old.variables[name]) variables[name] ??= old.variables[name];
      else if (!(variables[name] ?? plan.variables[name] ?? plan.app.settings.variable(name)))
        plan.leave(say.secretOf({ name: server.name }), say.serverNeeds({ name }));
    const { cwd, include, exclude, timeoutMs } = server;
    const whole = {
      ...entry,
      cwd,
      transport: server.isSse ? "sse" : undefined,
      enabled: server.isOff ? false : undefined,
      timeout: timeoutMs && `${timeoutMs / 1000}s`,
      tools: include || exclude.length > 0 ? { include, exclude } : undefined,
    };
    const place = server.url ? String(entry.url) : say.runsCommand({ command: String(entry.command) });
    plan.set(what, server.isOff ? say.serverOff({ place }) : place, [[["mcp_servers", server.name], whole]], variables);
    if (server.usesOauth) plan.leave(say.loginTo({ name: server.name }), say.serverLogin({ name: server.name }));
  }
}

/** As `limpet mcp add` does it, and more warily, since nobody is there to look at each value. */
function withoutSecrets({ name, url, command, env, headers }: OldServer) {
  const lines = (values: Record<string, string>, joint: string): string[] | undefined =>
    Object.keys(values).length > 0 ? Object.entries(values).map((pair) => pair.join(joint)) : undefined;
  // `entryFor` knows an address by its scheme, which a reference hides.
  const isReferred = url?.startsWith("${");
  const { entry, variables } = url
    ? entryFor(name, { target: [isReferred ? "http://referred" : url], header: lines(headers, ": ") })
    : entryFor(name, { target: command, env: lines(env, "=") });
  const hide = (value: string): string => {
    const variable = `MCP_${name}_SECRET_${Object.keys(variables).length + 1}`.toUpperCase().replace(/[\W_]+/g, "_");
    variables[variable] = value;
    return `\${${variable}}`;
  };
  const hidden = mapStrings({ ...entry, ...(isReferred && { url }) }, [], (text, [part, label]) => {
    if (part !== "headers") return part === "command" ? text : text.replace(TOKEN, hide);
    return !text || PLAIN_HEADER.test(String(label)) || text.includes("${") ? text : hide(text);
  });
  return { entry: fieldsOf(hidden), variables };
}
