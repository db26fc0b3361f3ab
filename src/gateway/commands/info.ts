import { formatAddress } from "../../../channels/address.ts";
import { isOwner, isPrivate, may } from "../../access/policy.ts";
import { Conversation } from "../../agent/conversation.ts";
import { formatDuration } from "../../base/duration.ts";
import { literalAroundCode } from "../../base/text.ts";
import { estimateTokens } from "../../models/tokens.ts";
import { formatCost, type UsageTotal } from "../../store/usage.ts";
import type { ChatCommand, CommandCall } from "./command.ts";
import type { CommandParts } from "./parts.ts";

const figure = (value: number): string => value.toLocaleString("en-US");

function describeUsage(total: UsageTotal | undefined): string {
  if (!total) return "nothing yet";
  const { calls, inputTokens, cachedTokens, outputTokens } = total;
  return `${figure(calls)} calls, ${figure(inputTokens)} tokens in (${figure(cachedTokens)} cached), ${figure(outputTokens)} out, cost ${formatCost(total)}`;
}

/** Commands that only tell. */
export function infoCommands({
  store,
  models,
  agent,
  settings,
  queue,
  chats,
  channels,
  all,
}: CommandParts): ChatCommand[] {
  function status({ origin, item, lane, sessionId }: CommandCall): string {
    const running = queue.running().find((each) => each.item.lane === lane);
    const waiting = store.inbox.count(lane) - (running ? 1 : 0);
    const tokens = sessionId ? estimateTokens(new Conversation(store.sessions, sessionId).request()) : 0;
    const lines = [
      `Model: \`${models.nameOf({ model: chats.modelOf(item) })}\``,
      `Session: ${sessionId ? `\`${sessionId}\`, about ${figure(tokens)} tokens` : "new"}`,
      `Now: ${running ? `working for ${formatDuration(Date.now() - running.startedMs)}, ${waiting} waiting` : "idle"}`,
      `Memory: ${isPrivate(origin.audience) ? "private" : "this chat's own"}`,
      `Address: \`${formatAddress(origin)}\``,
    ];
    if (isOwner(origin))
      for (const { name, state, problem } of channels.status())
        lines.push(
          `${name}: ${state}${problem && may.seePrivate(origin.audience) ? `. ${literalAroundCode(problem)}` : ""}`,
        );
    return lines.map((line) => `- ${line}`).join("\n");
  }

  function usage({ origin }: CommandCall): string {
    const { today } = agent.budget;
    const { limits } = settings.config;
    const [here] = store.usage.totals("day", today, formatAddress({ channel: origin.channel, chat: origin.chat }));
    const lines = [`Today in this chat: ${describeUsage(here)}.`];
    if (!isOwner(origin))
      lines.push(`Your daily limit: ${figure(limits.guest_tokens_per_day)} tokens or $${limits.guest_usd_per_day}.`);
    else {
      lines.push(`Today in all: ${describeUsage(store.usage.totals("day", today)[0])}.`);
      lines.push(`Daily limit: ${figure(limits.tokens_per_day)} tokens or $${limits.usd_per_day}.`);
    }
    return lines.join("\n");
  }

  function help({ origin }: CommandCall): string {
    const usable = all().filter((command) => may.useCommand(command, origin, true));
    return [
      "Write to me as you would to a person. There are also commands:",
      ...usable.map(({ name, description }) => `- /${name}: ${description}`),
    ].join("\n");
  }

  return [
    { name: "status", description: "Show the model, the session and what is running", guests: "anywhere", run: status },
    { name: "usage", description: "Show today's tokens and cost", guests: "anywhere", run: usage },
    { name: "help", description: "List the commands", guests: "anywhere", run: help },
  ];
}
