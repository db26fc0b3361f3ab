import type { webApi } from "@slack/bolt";
import type { ChannelError, Finding } from "../contract.ts";
import { failedCheck, networkFix } from "../findings.ts";
import type { Api } from "./api.ts";
import { say } from "./messages.ts";

/** The bot scopes of docs/channels/slack-manifest.yaml. */
export const SCOPES = [
  ...["app_mentions:read", "chat:write", "commands", "files:read", "files:write", "reactions:write", "users:read"],
  ...["channels:history", "groups:history", "im:history", "mpim:history"],
  ...["channels:read", "groups:read", "mpim:read", "im:write"],
];

export function checkScopes({ response_metadata }: webApi.AuthTestResponse): Finding[] {
  const missing = SCOPES.filter((scope) => response_metadata?.scopes?.includes(scope) === false);
  return missing.length > 0
    ? [{ ok: false, text: say.lacksScopes({ scopes: missing.join(", ") }), fix: say.scopeFix() }]
    : [];
}

const failed = (error: ChannelError): Finding[] => failedCheck(error, networkFix("slack"));

export async function checkApp(api: Api, signal: AbortSignal): Promise<Finding[]> {
  const bot = api(signal, (web) => web.auth.test()).then(
    (auth) => [
      { ok: true, text: say.botAccepted({ user: String(auth.user), team: String(auth.team) }) },
      ...checkScopes(auth),
    ],
    failed,
  );
  // Events go only to a socket that is opened, so asking for an address takes none from a running gateway.
  const app = api(signal, (web) => web.apps.connections.open(), { key: "app_token" }).then(
    () => [{ ok: true, text: say.appAccepted() }],
    failed,
  );
  return [...(await bot), ...(await app)];
}
