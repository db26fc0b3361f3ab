import type { types } from "@slack/bolt";
import { joined, withFix } from "../../src/base/messages.ts";
import { type Channel, ChannelError, type Host, ignoringRefusal, isRefusal, type Outgoing } from "../contract.ts";
import { requestFile, uploadMs } from "../http.ts";
import { retrying } from "../retry.ts";
import { holdConnection } from "../socket/connection.ts";
import { isSlack, type SlackSettings } from "./api.ts";
import { Bot } from "./bot.ts";
import { checkApp, checkScopes } from "./check.ts";
import { renderMrkdwn } from "./format.ts";
import { say } from "./messages.ts";
import { quoteOf, type SlackMessage, tsOf } from "./parse.ts";
import { createReceiver } from "./receiver.ts";
import { EPHEMERAL } from "./slash-replies.ts";
import { openSocket, Renewal } from "./socket.ts";

const WORKING_SIGN = "eyes";
const UPLOAD_MS = 120_000;

/** Buttons need blocks, and blocks replace the text. `verbatim` keeps a bare @here from becoming a ping. */
function blocksOf(text: string, { asPlain, buttons = [] }: Outgoing): types.KnownBlock[] {
  const elements = buttons.map(({ label, command }, index) => ({
    type: "button" as const,
    text: { type: "plain_text" as const, text: label },
    action_id: `button-${index}`,
    value: command,
  }));
  const section: types.KnownBlock = {
    type: "section",
    text: asPlain ? { type: "plain_text", text } : { type: "mrkdwn", text, verbatim: true },
  };
  return elements.length > 0 ? [section, { type: "actions", elements }] : asPlain ? [section] : [];
}

function contentOf(message: Outgoing) {
  const text = message.asPlain ? message.chunk.plain : message.chunk.markup;
  return { text, blocks: blocksOf(text, message), parse: "none" as const };
}

function postOf(message: Outgoing) {
  const { text, blocks, parse } = contentOf(message);
  // A preview would have Slack fetch any address that the model was talked into writing.
  const options = { parse, mrkdwn: !message.asPlain, unfurl_links: false, unfurl_media: false };
  return { ...(message.buttons?.length ? { text, blocks } : { text }), ...options };
}

export function openSlack(settings: SlackSettings, host: Host): Channel {
  const bot = new Bot(settings, host);
  const { api, names, slashReplies, context } = bot;
  /** The messages that carry the working sign, with the request that adds it. */
  const marked = new Map<string, Promise<unknown>>();

  const listen = (stop: AbortSignal): Promise<void> =>
    holdConnection(stop, async (connection) => {
      const { signal } = connection;
      const receiver = createReceiver(bot, connection);
      const auth = await api(signal, (web) => web.auth.test());
      context.botId = auth.user_id ?? "";
      for (const { text, fix } of checkScopes(auth)) host.warn(joined([text, fix], " "));
      for (const owner of settings.owners ?? []) void names.learn(owner, signal);
      await openSocket(settings, host, connection, receiver.accept);
      host.connected();
      await receiver.catchUp();
    }).catch((error) => (error instanceof Renewal ? listen(stop) : Promise.reject(error)));

  return {
    listen,
    render: renderMrkdwn,
    check: (signal) => checkApp(api, signal),
    gapMs: () => 1_000,
    // `chat.update` may be called about 50 times a minute.
    editLimit: { per: "workspace", gapMs: 1_200 },
    directChat: (personId, signal) => bot.directChats.with(personId, signal),

    async send({ chat, thread }, message, signal) {
      const post = { channel: chat, thread_ts: thread, ...postOf(message) };
      try {
        return (await api(signal, (web) => web.chat.postMessage(post))).ts ?? "";
      } catch (error) {
        const isShutOut = isRefusal(error, "channel_not_found", "not_in_channel");
        const address = isShutOut && slashReplies.addressFor(chat, message);
        if (!address) throw error;
        return slashReplies.post(address, postOf(message), signal);
      }
    },

    // An update keeps the old blocks unless it is given an empty list, and cannot turn mrkdwn off but by a block.
    async edit({ chat }, ts, message, signal) {
      if (ts === EPHEMERAL) return;
      await api(signal, (web) => web.chat.update({ channel: chat, ts, ...contentOf(message) }));
    },

    async remove({ chat }, ts, signal) {
      if (ts === EPHEMERAL) return;
      await api(signal, (web) => web.chat.delete({ channel: chat, ts })).catch(ignoringRefusal("message_not_found"));
    },

    // Resolves to the file's id: Slack posts the message later, and does not name it.
    async sendFile({ chat, thread }, { name, data }, signal) {
      const upload = { channel_id: chat, filename: name, file: data };
      const placed = thread ? { ...upload, thread_ts: thread } : upload;
      const limitMs = UPLOAD_MS + uploadMs(data.length);
      const { files } = await api(signal, (web) => web.filesUploadV2(placed), { limitMs });
      return files[0]?.files?.[0]?.id ?? "";
    },

    async download({ ref, name, mime }, signal) {
      // A linked file, such as one in Google Drive, has another host's address, which must not get the token.
      if (!isSlack(ref, settings)) throw new ChannelError("permanent", say.foreignFile({ name }));
      const { headers, body } = await requestFile("Slack", ref, signal, settings.token);
      // Without the scope, the answer is a sign-in page.
      if (headers.get("content-type")?.startsWith("text/html") && !mime?.startsWith("text/"))
        throw new ChannelError("permanent", withFix(say.lacksScopes({ scopes: "files:read" }), say.scopeFix()));
      return body;
    },

    async threadStart({ chat, thread: ts = "" }, signal) {
      const read = () => api(signal, (web) => web.conversations.replies({ channel: chat, ts, limit: 1 }));
      const start = (await retrying(signal, read)).messages?.find((message) => message.ts === ts);
      if (start?.user) await names.learn(start.user, signal);
      return start && quoteOf(start as SlackMessage, context);
    },

    // Bots have no typing sign here, so the message gets a reaction.
    async showTyping({ chat }, replyTo, signal) {
      const timestamp = tsOf(replyTo);
      if (!timestamp || marked.has(chat + timestamp)) return;
      const adding = api(signal, (web) => web.reactions.add({ channel: chat, timestamp, name: WORKING_SIGN }));
      marked.set(chat + timestamp, adding);
      await adding.catch(ignoringRefusal("already_reacted"));
    },

    async hideTyping({ chat }, replyTo, signal) {
      const timestamp = tsOf(replyTo);
      const adding = marked.get(chat + timestamp);
      if (!timestamp || !adding) return;
      marked.delete(chat + timestamp);
      // A quick answer must not overtake it.
      await adding.catch(() => {});
      const remove = () => api(signal, (web) => web.reactions.remove({ channel: chat, timestamp, name: WORKING_SIGN }));
      await retrying(signal, remove).catch(ignoringRefusal("no_reaction"));
    },

    // Slack's own menu is fixed by the app's manifest.
    async setCommands(commands) {
      context.commands = new Set(commands.map(({ name }) => name));
    },
  };
}
