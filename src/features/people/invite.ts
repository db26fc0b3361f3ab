import type { Channel } from "../../../channels/contract.ts";
import { INVITATION_LIFE_MS } from "../../access/pairing.ts";
import type { App } from "../../app/feature.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { asDuration, asMarkdown, joined } from "../../base/messages.ts";
import type { ChatCommand } from "../../gateway/commands/command.ts";
import { say } from "./messages.ts";

export const inviteCommand = (
  { pairing, log }: App,
  channelNamed: (name: string) => Promise<Channel | undefined> | undefined,
): ChatCommand => ({
  name: "invite",
  description: say.invite(),
  async run({ origin, signal }) {
    if (!origin.direct) throw new UserError(say.inviteInDirect());
    const { code } = pairing.inviteGuest({ channel: origin.channel, chat: origin.chat });
    const channel = await channelNamed(origin.channel);
    const link = await channel
      ?.linkThatSends?.(code, signal)
      .catch((error: unknown) => log.warn(`An invitation goes without its link: ${messageOf(error)}`));
    return joined([
      say.inviteCode({ code, life: asDuration(INVITATION_LIFE_MS) }),
      ...(link ? [say.inviteLink(), asMarkdown(`<${link}>`)] : []),
    ]);
  },
});
