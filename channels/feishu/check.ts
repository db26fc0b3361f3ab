import { textOf } from "../../src/base/errors.ts";
import type { Finding, Host } from "../contract.ts";
import { failedCheck, networkFix } from "../findings.ts";
import type { FeishuApi } from "./api.ts";
import { say } from "./messages.ts";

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
  if (name === undefined) return [{ ok: false, text: say.noBot(), fix: say.botFix() }];
  const bot = { ok: true, text: say.bot({ name }) };
  type Scopes = { scopes?: { scope_name: string; grant_status: number }[] };
  const { scopes = [] } = await api.call<Scopes>("GET", "application/v6/scopes", signal);
  const granted = scopes.filter(({ grant_status }) => grant_status === GRANTED).map(({ scope_name }) => scope_name);
  const missing = new Set(
    NEEDS.filter((need) => !need.some((scope) => granted.includes(scope))).map(([usual]) => usual),
  );
  if (missing.size === 0) return [bot];
  const text = say.lacksPermissions({ names: [...missing].join(", ") });
  return [bot, { ok: false, text, fix: say.permissionsFix() }];
}

export async function checkFeishu(api: FeishuApi, host: Host, signal: AbortSignal): Promise<Finding[]> {
  const sdk = await host.importExtra("feishu").then(
    () => [],
    (error) => [{ ok: false, text: say.noSdk(), fix: textOf(error) }],
  );
  const app = await checkApp(api, signal).catch((error) => failedCheck(error, networkFix("feishu")));
  return [...sdk, ...app];
}
