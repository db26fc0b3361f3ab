import { entryFor } from "../../mcp/entry.ts";
import { say } from "../messages.ts";
import type { OldHome, OldServer } from "../old-home.ts";
import type { Plan } from "./plan.ts";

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

/** As `limpet mcp add` does it. */
function withoutSecrets({ name, url, command, env, headers }: OldServer) {
  const lines = (values: Record<string, string>, joint: string): string[] | undefined =>
    Object.keys(values).length > 0 ? Object.entries(values).map((pair) => pair.join(joint)) : undefined;
  // A reference may hide the scheme by which an address is known.
  return url
    ? entryFor(name, { target: [url], header: lines(headers, ": ") }, url.startsWith("${") || undefined)
    : entryFor(name, { target: command, env: lines(env, "=") });
}
