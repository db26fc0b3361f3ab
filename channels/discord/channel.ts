import {
  type APIChannel,
  type APIMessage,
  ButtonStyle,
  RESTJSONErrorCodes as Code,
  ComponentType,
  Events,
  MessageFlags,
  Routes,
} from "discord.js";
import { withFix } from "../../src/base/messages.ts";
import { linesOf } from "../content.ts";
import type {
  Attachment,
  Channel,
  ChannelError,
  Chunk,
  Command,
  Finding,
  Host,
  Inbound,
  Menu,
  Outgoing,
  OutgoingFile,
  Place,
  Quote,
} from "../contract.ts";
import { ifRefused, requestFile } from "../http.ts";
import { renderChunks } from "../markdown/index.ts";
import { holdConnection } from "../socket/connection.ts";
import { DirectChats } from "../socket/direct-chats.ts";
import { type Api, classify, createApi, type DiscordSettings, isRefusal } from "./api.ts";
import { checkApplication, inviteLink, registerCommands } from "./application.ts";
import { type AttachmentRef, partsOf } from "./content.ts";
import { discordMarkdown } from "./format.ts";
import { Interactions, type Placeholder } from "./interactions.ts";
import { say } from "./messages.ts";
import { messageIdOf, quoteOf } from "./parse.ts";
import { receive } from "./receiver.ts";
import { createClient, IntentRefused } from "./socket.ts";

const NO_PINGS = { allowed_mentions: { parse: [], replied_user: false } };

const channelOf = ({ chat, thread }: Place): string => thread ?? chat;
const once = (key: string) => ({ nonce: key, enforce_nonce: true });

function bodyOf({ chunk, asPlain, buttons = [] }: Outgoing) {
  const row = buttons.map(({ label, command }) => ({
    type: ComponentType.Button,
    style: ButtonStyle.Secondary,
    label,
    custom_id: command,
  }));
  return {
    ...NO_PINGS,
    content: asPlain ? chunk.plain : chunk.markup,
    components: row.length > 0 ? [{ type: ComponentType.ActionRow, components: row }] : [],
    // A preview would have Discord fetch any address that the model was talked into writing.
    flags: MessageFlags.SuppressEmbeds,
  };
}

export class DiscordChannel implements Channel {
  readonly editLimit = { per: "chat", gapMs: 1_000 } as const;
  readonly api: Api;
  readonly directChats: DirectChats;
  readonly interactions: Interactions;
  #botId = "";

  constructor(
    private readonly settings: DiscordSettings,
    readonly host: Host,
  ) {
    this.api = createApi(settings);
    this.interactions = new Interactions(this.api, host);
    this.directChats = new DirectChats(host.state, async (recipient_id, signal) => {
      return (await this.api<APIChannel>("POST", Routes.userChannels(), signal, { body: { recipient_id } })).id;
    });
  }

  async listen(signal: AbortSignal): Promise<void> {
    await this.#listen(signal, true).catch((error) => {
      if (!(error instanceof IntentRefused)) throw error;
      this.host.warn(withFix(say.noIntent(), say.intentFix()));
      return this.#listen(signal, false);
    });
  }

  #listen(signal: AbortSignal, readContent: boolean): Promise<void> {
    const { settings, host } = this;
    return holdConnection(signal, async (connection) => {
      const { client, login } = createClient(settings, host, connection, readContent);
      receive(client, connection, this, [...(settings.owners ?? []), ...(settings.guests ?? [])]);
      client.once(Events.ClientReady, ({ application, guilds, user }) => {
        this.#botId = user.id;
        const invitation = `Add the Discord bot to a server: ${inviteLink(application.id)}`;
        if (guilds.cache.size === 0) host.log.warn(invitation);
        else host.log.info(invitation);
      });
      await login();
    });
  }

  render(markdown: string): Chunk[] {
    return renderChunks(markdown, discordMarkdown);
  }

  gapMs(): number {
    return 1_000;
  }

  async send(place: Place, message: Outgoing, signal: AbortSignal): Promise<string> {
    // The host may answer a command from within `receive`, before its placeholder is noted.
    await Promise.resolve();
    const answered = await this.#fill(this.interactions.claim(message), message, signal);
    if (answered) return answered;
    const post = async (message_id?: string) => {
      const reference = message_id && { message_reference: { message_id, fail_if_not_exists: false } };
      const body = { ...bodyOf(message), ...once(message.key), ...reference };
      return (await this.api<APIMessage>("POST", Routes.channelMessages(channelOf(place)), signal, { body })).id;
    };
    return post(messageIdOf(message.replyTo)).catch((error) => {
      if (isRefusal(error, Code.CannotReplyWithoutPermissionToReadMessageHistory)) return post();
      throw error;
    });
  }

  async edit(place: Place, id: string, message: Outgoing, signal: AbortSignal): Promise<void> {
    if (await this.#fill(this.interactions.behind(id), message, signal)) return;
    await this.api("PATCH", Routes.channelMessage(channelOf(place), id), signal, { body: bodyOf(message) });
  }

  /** Resolves to the message's id, or to nothing if the placeholder cannot be written. */
  async #fill(placeholder: Placeholder | undefined, message: Outgoing, signal: AbortSignal) {
    const route = await placeholder?.route;
    if (!placeholder || !route) return;
    try {
      const { id } = await this.api<APIMessage>("PATCH", route, signal, { body: bodyOf(message), auth: false });
      placeholder.messageId = id;
      return id;
    } catch (error) {
      if (classify(error).failure === "transient") throw error;
    }
  }

  async remove(place: Place, id: string, signal: AbortSignal): Promise<void> {
    await this.api("DELETE", Routes.channelMessage(channelOf(place), id), signal).catch((error) => {
      if (!isRefusal(error, Code.UnknownMessage)) throw error;
    });
  }

  async sendFile(place: Place, { name, data, key }: OutgoingFile, signal: AbortSignal): Promise<string> {
    const body = { ...NO_PINGS, ...once(key), attachments: [{ id: 0, filename: name }] };
    const route = Routes.channelMessages(channelOf(place));
    return (await this.api<APIMessage>("POST", route, signal, { body, files: [{ name, data }] })).id;
  }

  async download({ ref }: Attachment, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    const { url, chat, message, id }: AttachmentRef = JSON.parse(ref);
    const byFreshLink = async (refusal: ChannelError) => {
      const fresh = await this.api<APIMessage>("GET", Routes.channelMessage(chat, message), signal);
      const renewed = partsOf(fresh)
        .flatMap(({ attachments = [] }) => attachments)
        .find((file) => file.id === id);
      if (!renewed) throw refusal;
      return requestFile("Discord", renewed.url, signal);
    };
    return (await requestFile("Discord", url, signal).catch(ifRefused(byFreshLink))).body;
  }

  /** A thread has the id of its first message, which is in the parent channel, or in a forum's post itself. */
  async threadStart({ chat, parentChat = chat }: Inbound, signal: AbortSignal): Promise<Quote | undefined> {
    const readIn = (channel: string) => this.api<APIMessage>("GET", Routes.channelMessage(channel, chat), signal);
    // What a forum's post is about is often said in its title alone.
    const readPost = async () => {
      const [post, { name }] = await Promise.all([
        readIn(chat),
        this.api<APIChannel>("GET", Routes.channel(chat), signal),
      ]);
      return { ...post, content: linesOf(name, post.content) };
    };
    const start = await readIn(parentChat)
      .catch(ifRefused(readPost))
      .catch((error) => (isRefusal(error, Code.UnknownMessage) ? undefined : Promise.reject(error)));
    return start && quoteOf(start, { botId: this.#botId });
  }

  async showTyping(place: Place, _replyTo: string, signal: AbortSignal): Promise<void> {
    await this.api("POST", Routes.channelTyping(channelOf(place)), signal);
  }

  setCommands(commands: Command[], signal: AbortSignal, others: Menu[] = []): Promise<void> {
    return registerCommands(this.api, commands, others, this.host.wordsFor("", say.commandText()), signal);
  }

  directChat(personId: string, signal: AbortSignal): Promise<string> {
    return this.directChats.with(personId, signal);
  }

  check(signal: AbortSignal): Promise<Finding[]> {
    return checkApplication(this.api, signal);
  }
}
