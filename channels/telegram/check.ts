import type { Api } from "grammy/web";
import { ChannelError, type Finding } from "../contract.ts";
import { TOKEN_FIX } from "./api.ts";

export async function check(api: Api): Promise<Finding[]> {
  const me = await api.getMe().catch((error: ChannelError) => error);
  if (me instanceof ChannelError)
    return me.failure === "fatal"
      ? [{ ok: false, text: "Telegram does not accept the bot token.", fix: TOKEN_FIX }]
      : [{ ok: false, text: me.message, fix: "Check the network, and channels.telegram.api_url if it is set." }];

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
