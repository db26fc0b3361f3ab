import type { Finding, Host } from "../contract.ts";
import { failedCheck, networkFix } from "../findings.ts";
import { ADD_BOT, type FeishuApi } from "./api.ts";

const GRANTED = 1;
/** Each need, with the permissions of which any one meets it. */
const NEEDS = [
  ["im:message.p2p_msg:readonly", "im:message.p2p_msg"],
  ["im:message.group_at_msg:readonly", "im:message.group_at_msg", "im:message.group_msg"],
  ["im:message", "im:message:send_as_bot"],
  ["im:message", "im:message:readonly"],
  ["im:resource", "im:resource:upload"],
];

async function checkApp(api: FeishuApi, signal: AbortSignal): Promise<Finding[]> {
  const name = (await api.bot(signal))?.app_name;
  if (name === undefined) return [{ ok: false, text: "The Feishu app has no published bot.", fix: ADD_BOT }];
  const bot = { ok: true, text: `The Feishu bot is ${name}.` };
  type Scopes = { scopes?: { scope_name: string; grant_status: number }[] };
  const { scopes = [] } = await api.call<Scopes>("GET", "application/v6/scopes", signal);
  const granted = scopes.filter(({ grant_status }) => grant_status === GRANTED).map(({ scope_name }) => scope_name);
  const missing = new Set(
    NEEDS.filter((need) => !need.some((scope) => granted.includes(scope))).map(([usual]) => usual),
  );
  if (missing.size === 0) return [bot];
  const text = `The Feishu app lacks permissions: ${[...missing].join(", ")}.`;
  return [bot, { ok: false, text, fix: "Add them under Permissions, and publish a version." }];
}

export async function checkFeishu(api: FeishuApi, host: Host, signal: AbortSignal): Promise<Finding[]> {
  const sdk = await host.importExtra("feishu").then(
    () => [],
    ({ message }: Error) => [{ ok: false, text: "Nothing can be received without Feishu's SDK.", fix: message }],
  );
  const app = await checkApp(api, signal).catch((error) => failedCheck(error, networkFix("feishu")));
  return [...sdk, ...app];
}
