import {
  type APIInteraction,
  ChannelType,
  InteractionContextType,
  InteractionResponseType,
  InteractionType,
  MessageFlags,
  type RouteLike,
  Routes,
} from "discord.js";
import type { Host, Inbound, Outgoing } from "../contract.ts";
import type { Api } from "./api.ts";
import { say } from "./messages.ts";

/** A little less than the life of an interaction's token. */
const ANSWER_WITHIN_MS = 14 * 60_000;

/** A group DM, or a DM between two people. Like the bot's own, it has no server. */
export const isOthersChat = ({ context, channel }: APIInteraction): boolean =>
  context === InteractionContextType.PrivateChannel || channel?.type === ChannelType.GroupDM;

/** The "thinking" placeholder of a command. */
export interface Placeholder {
  /** Where to write it, or nothing if Discord never showed it. */
  route: Promise<RouteLike | undefined>;
  /** The `Outgoing.key` of the chunk that took its place. */
  key?: string;
  messageId?: string;
}

/** Commands that await their answer. Their tokens are secrets, so a restart forgets them and answers as usual. */
export class Interactions {
  readonly #open = new Map<string, Placeholder>();

  constructor(
    private readonly api: Api,
    private readonly host: Host,
  ) {}

  /** Stores the command or press, then tells Discord, which waits 3 seconds, that an answer will follow. */
  accept({ id, token, type, application_id }: APIInteraction, inbound: Inbound, signal: AbortSignal): void {
    const defer = (type: InteractionResponseType) =>
      this.api("POST", Routes.interactionCallback(id, token), signal, { body: { type }, auth: false }).then(
        () => Routes.webhookMessage(application_id, token),
        () => undefined,
      );
    this.host.receive({ ...inbound, needsReply: type !== InteractionType.MessageComponent });
    if (type === InteractionType.MessageComponent) return void defer(InteractionResponseType.DeferredMessageUpdate);
    // A stranger gets no answer, so a placeholder would stay.
    if (this.#open.has(inbound.id) || !this.host.knows(inbound.sender.id)) return;
    this.#open.set(inbound.id, { route: defer(InteractionResponseType.DeferredChannelMessageWithSource) });
    setTimeout(() => this.#open.delete(inbound.id), ANSWER_WITHIN_MS).unref();
  }

  /** Tells the sender alone that nothing was run. */
  refuse({ id, token, user }: APIInteraction, signal: AbortSignal): void {
    const data = { content: this.host.wordsFor(user?.id ?? "", say.notHere()), flags: MessageFlags.Ephemeral };
    const body = { type: InteractionResponseType.ChannelMessageWithSource, data };
    this.api("POST", Routes.interactionCallback(id, token), signal, { body, auth: false }).catch(() => {});
  }

  /** The first chunk that answers a command takes its placeholder, on every try. */
  claim({ replyTo = "", key }: Outgoing): Placeholder | undefined {
    const placeholder = this.#open.get(replyTo);
    if (placeholder) placeholder.key ??= key;
    return placeholder?.key === key ? placeholder : undefined;
  }

  behind(messageId: string): Placeholder | undefined {
    return [...this.#open.values()].find((placeholder) => placeholder.messageId === messageId);
  }
}
