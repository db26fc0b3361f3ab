import * as z from "zod";
import { formatAddress } from "../../../channels/address.ts";
import { may } from "../../access/policy.ts";
import { Conversation } from "../../agent/conversation.ts";
import { defineTool, type Run, WORKING_RUNS } from "../../agent/tool.ts";
import type { App, Feature, OpenFeature } from "../../app/feature.ts";
import { formatDuration } from "../../base/duration.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Origin } from "../../store/origin.ts";
import { formatCost, UNUSED, type UsageTotal } from "../../store/usage.ts";
import { lineOn } from "../tasks/chat.ts";
import { openTasks } from "../tasks/open.ts";

const CHATS_LISTED = 100;

const spending = (total: Omit<UsageTotal, "name"> = UNUSED): string =>
  `${total.calls} model calls, ${total.inputTokens + total.outputTokens} tokens, cost ${formatCost(total)}`;

const listed = (title: string, lines: string[]): string =>
  lines.length > 0 ? [`${title}:`, ...lines].join("\n- ") : `${title}: none`;

function openStatus(app: App): OpenFeature {
  const { store, agent, settings, people } = app;
  const { tasks } = app.use(openTasks);
  let gateway: Gateway | undefined;

  /** The one that made this call, which may be a fallback. */
  function modelOf({ sessionId }: Run): string {
    const { spoken, prefix } = new Conversation(store.sessions, sessionId);
    const answering = spoken.findLast((entry) => entry.type === "assistant")?.model;
    const chosen = prefix?.model ?? app.models.nameOf({});
    return answering && answering !== chosen ? `${answering}, standing in for ${chosen}` : chosen;
  }

  function running({ origin, reach }: Run): string[] {
    const turns = (gateway?.queue.running() ?? []).filter(({ item }) => may.seeJobOf(origin, item.origin));
    return [
      ...turns.map(
        ({ item, startedMs }) =>
          `A turn in ${formatAddress(item.origin)}, for ${formatDuration(Date.now() - startedMs)}`,
      ),
      ...tasks.visibleTo(origin).map((task) => {
        // A model wrote its title, after reading these.
        for (const source of task.start.sources) reach.noteRead(source);
        return `${lineOn(tasks, task)}, in ${formatAddress(task.origin)}`;
      }),
    ];
  }

  function ownersPart({ audience }: Origin): string[] {
    if (!may.seePrivate(audience)) return [];
    const today = agent.budget.spentToday();
    const channels = (gateway?.channels.status() ?? []).map(({ name, state }) => `${name}: ${state}`);
    const chats = people.names.on(settings.channelsOn).map(({ named, id }) => `${named} is ${id}`);
    const more = chats.length > CHATS_LISTED ? [`and ${chats.length - CHATS_LISTED} more`] : [];
    const owner = people.ownerAddresses().map((address) => `${formatAddress(address)} is the owner's direct chat`);
    return [
      `Today in all: ${spending(today)}. The daily caps are ${today.tokens_per_day} tokens and $${today.usd_per_day}.`,
      listed("Channels", channels),
      listed("Chats", [...owner, ...chats.slice(0, CHATS_LISTED), ...more]),
    ];
  }

  const tool = defineTool({
    name: "status",
    summary: "{} your model, today's cost, what is running, chats by name",
    description:
      "Which model you are, today's spending, running tasks, and the channels and chats that you can write to.",
    input: z.object({}),
    runs: WORKING_RUNS,
    guests: true,
    run(_, run) {
      const { origin } = run;
      const chat = formatAddress({ channel: origin.channel, chat: origin.chat });
      return [
        `Model: ${modelOf(run)}`,
        `This chat: ${formatAddress(origin)}`,
        `Today in this chat: ${spending(store.usage.totals("day", agent.budget.today, chat)[0])}`,
        listed("Running", running(run)),
        ...ownersPart(origin),
      ].join("\n");
    },
  });

  return {
    tools: [tool],
    start(started) {
      gateway = started;
    },
  };
}

export const status: Feature = { open: openStatus };
