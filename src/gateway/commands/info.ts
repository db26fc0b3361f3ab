import { formatAddress } from "../../../channels/address.ts";
import { isOwner, isPrivate, may } from "../../access/policy.ts";
import { Conversation } from "../../agent/conversation.ts";
import { asDuration, bulleted, joined, type Message } from "../../base/messages.ts";
import { estimateTokens } from "../../models/tokens.ts";
import { formatCost, type UsageTotal } from "../../store/usage.ts";
import { backgroundWorkOf } from "../core.ts";
import type { Gateway } from "../gateway.ts";
import type { ChatCommand, CommandCall } from "./command.ts";
import { say } from "./messages.ts";

function describeUsage(total: UsageTotal | undefined): Message {
  if (!total) return say.usageNone();
  const { calls, inputTokens, cachedTokens, outputTokens } = total;
  return say.usageTotal({ calls, inputTokens, cachedTokens, outputTokens, cost: formatCost(total) });
}

/** Commands that change nothing. */
export function infoCommands(gateway: Gateway): ChatCommand[] {
  const { queue, chats, channels } = gateway;
  const { store, models, agent, settings } = gateway.core;

  function status({ origin, item, lane, sessionId }: CommandCall): Message {
    const running = queue.running().find((each) => each.item.lane === lane);
    const waiting = store.inbox.count(lane) - (running ? 1 : 0);
    const tokens = sessionId ? estimateTokens(new Conversation(store.sessions, sessionId).request()) : 0;
    const lines = [
      say.statusModel({ model: models.nameOf({ model: chats.modelOf(item) }) }),
      sessionId ? say.statusSession({ id: sessionId, tokens }) : say.statusNoSession(),
      running ? say.statusWorking({ time: asDuration(Date.now() - running.startedMs), waiting }) : say.statusIdle(),
      ...backgroundWorkOf(gateway.core, origin),
      isPrivate(origin.audience) ? say.statusPrivate() : say.statusOwnMemory(),
      say.statusAddress({ address: formatAddress(origin) }),
    ];
    if (isOwner(origin))
      for (const { name, state, problem } of channels.status())
        lines.push(joined([say.statusChannel({ name, state }), may.seePrivate(origin.audience) && problem], ". "));
    return bulleted(lines);
  }

  function usage({ origin }: CommandCall): Message {
    const { today } = agent.budget;
    const { limits } = settings.config;
    const [here] = store.usage.totals("day", today, formatAddress({ channel: origin.channel, chat: origin.chat }));
    const inChat = say.usageHere({ total: describeUsage(here) });
    if (!isOwner(origin))
      return joined([
        inChat,
        say.usageGuestLimit({ tokens: limits.guest_tokens_per_day, dollars: `$${limits.guest_usd_per_day}` }),
      ]);
    return joined([
      inChat,
      say.usageInAll({ total: describeUsage(store.usage.totals("day", today)[0]) }),
      say.usageLimit({ tokens: limits.tokens_per_day, dollars: `$${limits.usd_per_day}` }),
    ]);
  }

  function help({ origin }: CommandCall): Message {
    const usable = gateway.commands.filter((command) => may.useCommand(command, origin, true));
    return joined([
      say.helpOpening(),
      bulleted(usable.map(({ name, description }) => say.helpLine({ name, description }))),
    ]);
  }

  return [
    { name: "status", description: say.status(), guests: "anywhere", run: status },
    { name: "usage", description: say.usage(), guests: "anywhere", run: usage },
    { name: "help", description: say.help(), guests: "anywhere", run: help },
  ];
}
