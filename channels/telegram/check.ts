import type { Api } from "grammy/web";
import { ChannelError, type Finding } from "../contract.ts";
import { failedCheck, networkFix } from "../findings.ts";
import { say } from "./messages.ts";

export async function check(api: Api): Promise<Finding[]> {
  const me = await api.getMe().catch((error: ChannelError) => error);
  if (me instanceof ChannelError) return failedCheck(me, networkFix("telegram"));

  const findings: Finding[] = [{ ok: true, text: say.bot({ username: me.username }) }];
  // Both are fine for a bot that is only used in direct chats.
  if (me.can_join_groups === false) findings.push({ ok: true, text: say.noGroups(), fix: say.noGroupsFix() });
  else if (me.can_read_all_group_messages === false)
    findings.push({ ok: true, text: say.privacyMode(), fix: say.privacyModeFix() });
  return findings;
}
