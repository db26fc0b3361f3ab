import type { Api } from "grammy/web";
import { ChannelError, type Finding } from "../contract.ts";
import { failedCheck, networkFix } from "../findings.ts";

export async function check(api: Api): Promise<Finding[]> {
  const me = await api.getMe().catch((error: ChannelError) => error);
  if (me instanceof ChannelError) return failedCheck(me, networkFix("telegram"));

  const findings: Finding[] = [{ ok: true, text: `The Telegram bot is @${me.username}: https://t.me/${me.username}` }];
  // Both are fine for a bot that is only used in direct chats.
  if (me.can_join_groups === false)
    findings.push({ ok: true, text: "The bot cannot join groups.", fix: "Send /setjoingroups to @BotFather." });
  else if (me.can_read_all_group_messages === false)
    findings.push({
      ok: true,
      text: "Privacy mode is on: in groups the bot gets commands and replies to it, but not @mentions.",
      fix: "Make the bot a group admin, or send /setprivacy to @BotFather, choose Disable, and add the bot again.",
    });
  return findings;
}
