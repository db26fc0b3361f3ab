import type { Finding } from "../contract.ts";
import { failedCheck } from "../findings.ts";
import { ifRefused } from "../http.ts";
import { type DingTalkApi, PERMISSION_FIX } from "./api.ts";

/** No call lists an app's permissions, so this one writes to a user who does not exist. */
const PROBE = { userIds: ["limpet-doctor-nobody"], msgKey: "sampleText", msgParam: '{"content":"."}' };

async function checkApp(api: DingTalkApi, clientId: string, signal: AbortSignal): Promise<Finding[]> {
  await api.streamUrl(signal);
  const keys = { ok: true, text: `DingTalk accepts the app ${clientId} and offers it a Stream connection.` };
  const isDenied = await api.robot("oToMessages/batchSend", PROBE, signal).then(
    () => false,
    ifRefused(({ message }) => message.endsWith(PERMISSION_FIX)),
  );
  const text = "The DingTalk robot may not write first, so reminders, reports and files cannot be sent.";
  return isDenied ? [keys, { ok: false, text, fix: PERMISSION_FIX }] : [keys];
}

export const checkDingTalk = (api: DingTalkApi, clientId: string, signal: AbortSignal): Promise<Finding[]> =>
  checkApp(api, clientId, signal).catch((error) =>
    failedCheck(error, "Check the network, and that the app has a published robot in Stream mode."),
  );
