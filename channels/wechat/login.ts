import { pause } from "../../src/base/abort.ts";
import type { Text } from "../../src/base/messages.ts";
import { ChannelError, type Scanned, type Scanning } from "../contract.ts";
import { say as common } from "../messages.ts";
import { Api, DEFAULT_ROOT } from "./api.ts";
import { say } from "./messages.ts";

const CODES_AT_MOST = 3;
const CODE_LIFE_MS = 5 * 60_000;
const POLL_GAP_MS = 1000;

interface Progress {
  status: string;
  redirect_host: string;
  bot_token: string;
  baseurl: string;
  ilink_user_id: string;
}

const noLogin = (reason: Text): ChannelError => new ChannelError("permanent", say.noLogin({ reason }));

export async function logIn(root: string | undefined, scanning: Scanning, signal: AbortSignal): Promise<Scanned> {
  const api = new Api(root);
  for (let shown = 0; shown < CODES_AT_MOST; shown++) {
    const { qrcode, qrcode_img_content } = await api.call<{ qrcode: string; qrcode_img_content: string }>(
      "get_bot_qrcode?bot_type=3",
      { local_token_list: [] },
      signal,
    );
    if (!qrcode || !qrcode_img_content) throw noLogin(common.noReason());
    scanning.show(qrcode_img_content);
    const confirmed = await awaitScan(api, qrcode, scanning, signal);
    if (!confirmed) continue;
    const { bot_token: token, ilink_user_id: owner, baseurl } = confirmed;
    if (!token) throw noLogin(common.noReason());
    const hasMoved = baseurl && baseurl !== (root ?? DEFAULT_ROOT);
    return { credentials: { token }, owner, settings: hasMoved ? { api_url: baseurl } : {} };
  }
  throw noLogin(say.expired());
}

/** Resolves to nothing if the code expires. */
async function awaitScan(first: Api, qrcode: string, { enter }: Scanning, signal: AbortSignal) {
  let api = first;
  const query = new URLSearchParams({ qrcode });
  for (const endMs = Date.now() + CODE_LIFE_MS; Date.now() < endMs; ) {
    signal.throwIfAborted();
    // One request that fails must not cost a login that was just confirmed.
    const progress = await api
      .call<Progress>(`get_qrcode_status?${query}`, undefined, signal)
      .catch((): Partial<Progress> => ({}));
    const { status, redirect_host } = progress;
    if (status === "confirmed") return progress;
    if (status === "expired") break;
    if (status === "verify_code_blocked") throw noLogin(say.blocked());
    if (status === "binded_redirect") throw noLogin(say.bound());
    if (status === "scaned") query.delete("verify_code");
    if (status === "scaned_but_redirect" && redirect_host)
      api = new Api(`${new URL(api.root).protocol}//${redirect_host}`);
    if (status === "need_verifycode")
      query.set("verify_code", await enter(query.has("verify_code") ? say.askNumberAgain() : say.askNumber()));
    else await pause(POLL_GAP_MS, signal);
  }
  return undefined;
}
