import type { Manifest } from "./contract.ts";
import { dingtalk } from "./dingtalk/manifest.ts";
import { discord } from "./discord/manifest.ts";
import { email } from "./email/manifest.ts";
import { feishu } from "./feishu/manifest.ts";
import { matrix } from "./matrix/manifest.ts";
import { signal } from "./signal/manifest.ts";
import { slack } from "./slack/manifest.ts";
import { telegram } from "./telegram/manifest.ts";
import { wechat } from "./wechat/manifest.ts";
import { wecom } from "./wecom/manifest.ts";
import { whatsapp } from "./whatsapp/manifest.ts";
import { whatsappweb } from "./whatsappweb/manifest.ts";

/** Every platform, by its name in settings and addresses. */
export const manifests: Record<string, Manifest> = {
  telegram,
  discord,
  slack,
  email,
  whatsapp,
  signal,
  matrix,
  dingtalk,
  feishu,
  wecom,
  whatsappweb,
  // Last, so that alerts take any other way to the owner before the one on which they may have to wait.
  wechat,
};
