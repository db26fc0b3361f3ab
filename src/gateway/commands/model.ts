import { manifests } from "../../../channels/table.ts";
import { UserError } from "../../base/errors.ts";
import { bulleted, joined, type Message } from "../../base/messages.ts";
import { type Offer, objectionTo, offers, retirementOf } from "../../models/choices.ts";
import { effortFor } from "../../models/effort.ts";
import { chainFor } from "../../models/endpoint.ts";
import { endpointFor } from "../../models/media.ts";
import type { Gateway } from "../gateway.ts";
import { type ChatCommand, type CommandCall, type CommandReply, NO_REPLY } from "./command.ts";
import { say } from "./messages.ts";

/** A row of Discord's holds five buttons, and a button of Telegram's 64 bytes. */
const MOST = { listed: 20, buttons: 5, buttonBytes: 64 };
const EFFORTS = ["off", "low", "medium", "high"];

const dollars = (usd: number): string => `$${Number(usd.toPrecision(3))}`;

function describeOffer({ name, price }: Offer): Message {
  if (!price) return say.offerUnpriced({ name });
  if (price.input + price.output === 0) return say.offerFree({ name });
  const { input, output, isEstimate = false } = price;
  return say.offer({ name, input: dollars(input), output: dollars(output), isEstimate });
}

/** Commands that choose which model answers a chat, and how. */
export function modelCommands({ core, chats }: Gateway): ChatCommand[] {
  const { settings, models, outbox, store } = core;

  async function list({ item, origin, signal }: CommandCall, words: string[]): Promise<CommandReply> {
    const all = await offers(settings, chats.modelOf(item), signal);
    const found = all.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word.toLowerCase())));
    if (found.length === 0) return say.noOffers();
    const markdown = joined([
      say.offers(),
      bulleted(found.slice(0, MOST.listed).map(describeOffer)),
      found.length > MOST.listed && say.moreOffers({ count: found.length - MOST.listed }),
    ]);
    if (!manifests[origin.channel]?.hasButtons) return markdown;
    const buttons = found
      .map(({ name, id }) => ({ label: id, command: `/model ${name}` }))
      .filter(({ command }) => Buffer.byteLength(command) <= MOST.buttonBytes)
      .slice(0, MOST.buttons);
    store.db.transaction(() => {
      outbox.post({ to: origin, kind: "notice", markdown, buttons });
      outbox.answer([item], "notice", undefined);
    });
    return NO_REPLY;
  }

  async function model(call: CommandCall): Promise<CommandReply> {
    const { args, item, signal } = call;
    const [name = "", ...rest] = args.split(/\s+/);
    if (/^list$/i.test(name)) return list(call, rest);
    const insists = /^anyway$/i.test(rest.join(" "));
    if (rest.length > 0 && !insists) throw new UserError(say.nameOneModel());
    const chosen = /^(default|reset)$/i.test(name) ? undefined : name;
    const objection = chosen && (await objectionTo(settings, chosen, signal));
    if (objection && !insists) throw new UserError(joined([objection, say.modelUnchanged({ model: name })], " "));
    if (name) chats.choose(item, "model", chosen);
    const choice = { model: chats.modelOf(item) };
    const told = (name ? say.modelSet : say.modelShown)({ model: models.nameOf(choice) });
    return joined([told, retirementOf(chainFor(settings, choice)[0])], " ");
  }

  function think({ args, item }: CommandCall): Message {
    const level = args.toLowerCase();
    if (/^(default|reset)$/.test(level)) chats.choose(item, "effort", undefined);
    else if (EFFORTS.includes(level)) chats.choose(item, "effort", level === "off" ? "none" : level);
    else if (level) throw new UserError(say.thinkUsage());
    const [endpoint] = chainFor(settings, { model: chats.modelOf(item) });
    const { name, entry } = endpoint;
    const own = chats.chosen(item, "effort");
    const wanted = own ?? entry.reasoning_effort;
    const sent = own ? effortFor(endpoint, own) : wanted;
    const word = (effort: string): string => (effort === "none" ? "off" : effort);
    const state = wanted ? say.thinking({ level: word(wanted) }) : say.thinkingByDefault();
    const caveat = sent ? say.thinksNearest({ name, level: word(sent) }) : say.takesNoEffort({ name });
    return joined([state, sent !== wanted && caveat, !level && say.thinkUsage()], " ");
  }

  function voice({ args, item }: CommandCall): Message {
    const wish = args.toLowerCase();
    if (wish && wish !== "on" && wish !== "off") throw new UserError(say.voiceUsage());
    // This throws, saying what to set, if there is no model to speak with.
    if (wish === "on") endpointFor(settings, "speech");
    if (wish) chats.choose(item, "voice", wish);
    const state = chats.chosen(item, "voice") === "on" ? say.voiceOn() : say.voiceOff();
    return joined([state, !wish && say.voiceUsage()], " ");
  }

  return [
    { name: "model", description: say.model(), queued: true, run: model },
    { name: "think", description: say.think(), queued: true, run: think },
    { name: "voice", description: say.voice(), queued: true, run: voice },
  ];
}
