import { gzipSync } from "node:zlib";
import { pause } from "../../src/base/abort.ts";
import type { Text } from "../../src/base/messages.ts";
import { ChannelError, type Scanned } from "../contract.ts";
import { requestJson } from "../http.ts";
import { say as common } from "../messages.ts";
import { say } from "./messages.ts";

const ROOTS = { feishu: "https://accounts.feishu.cn", lark: "https://accounts.larksuite.com" };
const SLOW_DOWN_MS = 5000;
/** Added to Feishu's template for assistants, in organisations where Feishu has switched that on. */
const ADDONS = {
  scopes: { tenant: ["im:message", "im:message.p2p_msg:readonly", "im:message.group_at_msg:readonly", "im:resource"] },
  events: { items: { tenant: ["im.message.receive_v1"] } },
  callbacks: { items: ["card.action.trigger"] },
};

interface Answer {
  verification_uri_complete: string;
  device_code: string;
  /** In seconds, as is the next. */
  interval: number;
  expires_in: number;
  client_id: string;
  client_secret: string;
  user_info: { tenant_brand?: string };
  error: string;
  error_description: string;
}

const notMade = (reason: Text = common.noReason()): ChannelError =>
  new ChannelError("permanent", say.noApp({ reason }));

/** The device flow (RFC 8628) of the SDK's `registerApp`, made here so that it needs no SDK and obeys `api_url`. */
export async function registerApp(
  apiUrl: string | undefined,
  show: (url: string) => void,
  signal: AbortSignal,
): Promise<Scanned> {
  let domain: keyof typeof ROOTS = "feishu";
  async function ask(fields: Record<string, string>): Promise<Partial<Answer>> {
    const url = `${apiUrl ?? ROOTS[domain]}/oauth/v1/app/registration`;
    return (await requestJson<Answer>("Feishu", url, { body: new URLSearchParams(fields), signal })).body;
  }

  const begun = await ask({
    action: "begin",
    archetype: "PersonalAgent",
    auth_method: "client_secret",
    request_user_info: "open_id",
  });
  const { verification_uri_complete, device_code, interval = 5, expires_in = 600 } = begun;
  if (!verification_uri_complete || !device_code) throw notMade(begun.error_description ?? begun.error);
  const page = new URL(verification_uri_complete);
  const addons = gzipSync(JSON.stringify(ADDONS)).toString("base64url");
  // An app that exists may serve another program, which would then get half of the messages.
  for (const [key, value] of Object.entries({ from: "sdk", tp: "sdk", name: "Limpet", createOnly: "true", addons }))
    page.searchParams.set(key, value);
  show(page.href);

  const endMs = Date.now() + expires_in * 1000;
  for (let waitMs = interval * 1000; Date.now() < endMs; ) {
    await pause(waitMs, signal);
    signal.throwIfAborted();
    // One request that fails must not cost an app that was just made.
    const answer = await ask({ action: "poll", device_code }).catch((): Partial<Answer> => ({}));
    const { client_id, client_secret, user_info, error = "authorization_pending" } = answer;
    if (user_info?.tenant_brand === "lark" && domain !== "lark") domain = "lark";
    else if (client_id && client_secret)
      return { credentials: { app_id: client_id, app_secret: client_secret }, settings: { domain } };
    else if (error === "slow_down") waitMs += SLOW_DOWN_MS;
    else if (error !== "authorization_pending") throw notMade(answer.error_description ?? error);
  }
  throw notMade(say.codeExpired());
}
