import type { Finding } from "../contract.ts";
import { failedCheck } from "../findings.ts";
import { ifRefused } from "../http.ts";
import { DENIED, type DingTalkApi } from "./api.ts";
import { say } from "./messages.ts";

/** No call lists an app's permissions, so this one writes to a user who does not exist. */
const PROBE = { userIds: ["limpet-doctor-nobody"], msgKey: "sampleText", msgParam: '{"content":"."}' };

async function checkApp(api: DingTalkApi, clientId: string, signal: AbortSignal): Promise<Finding[]> {
  await api.streamUrl(signal);
  const keys = { ok: true, text: say.accepted({ clientId }) };
  const isDenied = await api.robot("oToMessages/batchSend", PROBE, signal).then(
    () => false,
    ifRefused(({ refusal }) => DENIED.test(String(refusal))),
  );
  return isDenied ? [keys, { ok: false, text: say.cannotWriteFirst(), fix: say.permissionFix() }] : [keys];
}

export const checkDingTalk = (api: DingTalkApi, clientId: string, signal: AbortSignal): Promise<Finding[]> =>
  checkApp(api, clientId, signal).catch((error) => failedCheck(error, say.networkFix()));
