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
import {
  type Channel,
  type ChannelError,
  type Host,
  ignoringRefusal,
  isRefusal,
  type Outgoing,
  type Place,
} from "../contract.ts";
import { ifRefused, requestFile } from "../http.ts";
import { renderChunks } from "../markdown/index.ts";
import { holdConnection } from "../socket/connection.ts";
import { classify, type DiscordSettings } from "./api.ts";
import { checkApplication, inviteLink, registerCommands } from "./application.ts";
import { Bot } from "./bot.ts";
import { type AttachmentRef, filesIn } from "./content.ts";
import { discordMarkdown } from "./format.ts";
import type { Placeholder } from "./interactions.ts";
import { say } from "./messages.ts";
import { messageIdOf, quoteOf } from "./parse.ts";
import { receive } from "./receiver.ts";
import { createClient, IntentRefused } from "./socket.ts";

const NO_PINGS = { allowed_mentions: { parse: [], replied_user: false } };

const channelOf = ({ chat, thread }: Place): string => thread ?? chat;
/** Discord makes one message for a nonce, however often it is sent. */
const nonceOf = (key: string) => ({ nonce: key, enforce_nonce: true });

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

export function openDiscord(settings: DiscordSettings, host: Host): Channel {
  const bot = new Bot(settings, host);
  const { api, interactions } = bot;

  const listen = (signal: AbortSignal, readContent: boolean): Promise<void> =>
    holdConnection(signal, async (connection) => {
      const { client, login } = createClient(settings, host, connection, readContent);
      client.once(Events.ClientReady, ({ application, guilds, user }) => {
        bot.id = user.id;
        const invitation = `Add the Discord bot to a server: ${inviteLink(application.id)}`;
        if (guilds.cache.size === 0) host.log.warn(invitation);
        else host.log.info(invitation);
      });
      receive(bot, client, connection);
      await login();
    });

  /** Resolves to the message's id, or to nothing if the placeholder cannot be written. */
  async function fill(placeholder: Placeholder | undefined, message: Outgoing, signal: AbortSignal) {
    const route = await placeholder?.route;
    if (!placeholder || !route) return;
    try {
      const { id } = await api<APIMessage>("PATCH", route, signal, { body: bodyOf(message), auth: false });
      placeholder.messageId = id;
      return id;
    } catch (error) {
      if (classify(error).failure === "transient") throw error;
    }
  }

  return {
    listen: (signal) =>
      listen(signal, true).catch((error) => {
        if (!(error instanceof IntentRefused)) throw error;
        host.warn(withFix(say.noIntent(), say.intentFix()));
        return listen(signal, false);
      }),
    render: (markdown) => renderChunks(markdown, discordMarkdown),
    check: (signal) => checkApplication(api, signal),
    gapMs: () => 1_000,
    editLimit: { per: "chat", gapMs: 1_000 },
    directChat: (personId, signal) => bot.directChats.with(personId, signal),

    async send(place, message, signal) {
      // The host may answer a command from within `receive`, before its placeholder is noted.
      await Promise.resolve();
      const answered = await fill(interactions.claim(message), message, signal);
      if (answered) return answered;
      const post = async (message_id?: string) => {
        const reference = message_id && { message_reference: { message_id, fail_if_not_exists: false } };
        const body = { ...bodyOf(message), ...nonceOf(message.key), ...reference };
        return (await api<APIMessage>("POST", Routes.channelMessages(channelOf(place)), signal, { body })).id;
      };
      return post(messageIdOf(message.replyTo)).catch((error) => {
        if (isRefusal(error, Code.CannotReplyWithoutPermissionToReadMessageHistory)) return post();
        throw error;
      });
    },

    async edit(place, id, message, signal) {
      if (await fill(interactions.behind(id), message, signal)) return;
      await api("PATCH", Routes.channelMessage(channelOf(place), id), signal, { body: bodyOf(message) });
    },

    async remove(place, id, signal) {
      const route = Routes.channelMessage(channelOf(place), id);
      await api("DELETE", route, signal).catch(ignoringRefusal(Code.UnknownMessage));
    },

    async sendFile(place, { name, data, key }, signal) {
      const body = { ...NO_PINGS, ...nonceOf(key), attachments: [{ id: 0, filename: name }] };
      const route = Routes.channelMessages(channelOf(place));
      return (await api<APIMessage>("POST", route, signal, { body, files: [{ name, data }] })).id;
    },

    async download({ ref }, signal) {
      const { url, chat, message, id }: AttachmentRef = JSON.parse(ref);
      const byFreshLink = async (refusal: ChannelError) => {
        const fresh = await api<APIMessage>("GET", Routes.channelMessage(chat, message), signal);
        const renewed = filesIn(fresh).find((file) => file.id === id);
        if (!renewed) throw refusal;
        return requestFile("Discord", renewed.url, signal);
      };
      return (await requestFile("Discord", url, signal).catch(ifRefused(byFreshLink))).body;
    },

    // A thread has the id of its first message, which is in the parent channel, or in a forum's post itself.
    async threadStart({ chat, parentChat = chat }, signal) {
      const readIn = (channel: string) => api<APIMessage>("GET", Routes.channelMessage(channel, chat), signal);
      // What a forum's post is about is often said in its title alone.
      const readPost = async () => {
        const [post, { name }] = await Promise.all([
          readIn(chat),
          api<APIChannel>("GET", Routes.channel(chat), signal),
        ]);
        return { ...post, content: linesOf(name, post.content) };
      };
      const start = await readIn(parentChat).catch(ifRefused(readPost)).catch(ignoringRefusal(Code.UnknownMessage));
      return start && quoteOf(start, { botId: bot.id });
    },

    async showTyping(place, _replyTo, signal) {
      await api("POST", Routes.channelTyping(channelOf(place)), signal);
    },

    setCommands: (commands, signal, others = []) =>
      registerCommands(api, commands, others, host.wordsFor("", say.commandText()), signal),
  };
}
