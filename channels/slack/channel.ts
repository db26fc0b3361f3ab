import type { types } from "@slack/bolt";
import { withFix } from "../../src/base/messages.ts";
import {
  type Attachment,
  type Channel,
  ChannelError,
  type Chunk,
  type Command,
  type Finding,
  type Host,
  type Inbound,
  type Outgoing,
  type OutgoingFile,
  type Place,
  type Quote,
} from "../contract.ts";
import { requestFile, uploadMs } from "../http.ts";
import { retrying } from "../retry.ts";
import { holdConnection } from "../socket/connection.ts";
import { Cursors } from "../socket/cursors.ts";
import { DirectChats } from "../socket/direct-chats.ts";
import { type Api, createApi, type SlackSettings, unless } from "./api.ts";
import { checkApp, checkScopes } from "./check.ts";
import { renderMrkdwn } from "./format.ts";
import { positionAt } from "./history.ts";
import { say } from "./messages.ts";
import { Names } from "./names.ts";
import { quoteOf, type SlackMessage, tsOf } from "./parse.ts";
import { createReceiver } from "./receiver.ts";
import { EPHEMERAL, SlashReplies } from "./slash-replies.ts";
import { openSocket, Renewal } from "./socket.ts";

const WORKING_SIGN = "eyes";
const NOT_A_MEMBER: unknown[] = ["channel_not_found", "not_in_channel"];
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

export class SlackChannel implements Channel {
  /** `chat.update` may be called about 50 times a minute. */
  readonly editLimit = { per: "workspace", gapMs: 1_200 } as const;
  readonly api: Api;
  readonly names: Names;
  readonly directChats: DirectChats;
  /** The messages that carry the working sign, with the request that adds it. */
  readonly #marked = new Map<string, Promise<unknown>>();
  readonly slashReplies = new SlashReplies((address) => this.#isSlack(address));
  #botId = "";
  #commands: Set<string> | undefined;

  constructor(
    private readonly settings: SlackSettings,
    readonly host: Host,
  ) {
    this.api = createApi(settings, host.log);
    this.names = new Names(this.api);
    this.directChats = new DirectChats(host.state, async (users, signal) => {
      return (await this.api(signal, (web) => web.conversations.open({ users }))).channel?.id;
    });
  }

  listen(stop: AbortSignal): Promise<void> {
    return this.#listen(stop).catch((error) => (error instanceof Renewal ? this.listen(stop) : Promise.reject(error)));
  }

  #listen(stop: AbortSignal): Promise<void> {
    const { settings, host, api, names } = this;
    return holdConnection(stop, async (connection) => {
      const { signal } = connection;
      const cursors = new Cursors(host.state, positionAt);
      const auth = await api(signal, (web) => web.auth.test());
      for (const { text, fix } of checkScopes(auth)) host.warn(`${text} ${fix}`);
      for (const owner of settings.owners ?? []) void names.learn(owner, signal);
      const isInMenu = (name: string) => this.#commands?.has(name.toLowerCase()) ?? name !== "";
      this.#botId = auth.user_id ?? "";
      const context = { botId: this.#botId, nameOf: names.of, isInMenu };
      const receiver = createReceiver(connection, cursors, this, context);
      await openSocket(settings, host, connection, receiver.accept);
      host.connected();
      await receiver.catchUp([...(settings.owners ?? []), ...(settings.guests ?? [])]);
    });
  }

  render(markdown: string): Chunk[] {
    return renderMrkdwn(markdown);
  }

  gapMs(): number {
    return 1_000;
  }

  async send({ chat, thread }: Place, message: Outgoing, signal: AbortSignal): Promise<string> {
    const post = { channel: chat, thread_ts: thread, ...postOf(message) };
    try {
      return (await this.api(signal, (web) => web.chat.postMessage(post))).ts ?? "";
    } catch (error) {
      const isShutOut = error instanceof ChannelError && NOT_A_MEMBER.includes(error.refusal);
      const address = isShutOut && this.slashReplies.addressFor(chat, message);
      if (!address) throw error;
      return this.slashReplies.post(address, postOf(message), signal);
    }
  }

  /** An update keeps the old blocks unless it is given an empty list, and cannot turn mrkdwn off but by a block. */
  async edit({ chat }: Place, ts: string, message: Outgoing, signal: AbortSignal): Promise<void> {
    if (ts === EPHEMERAL) return;
    await this.api(signal, (web) => web.chat.update({ channel: chat, ts, ...contentOf(message) }));
  }

  async remove({ chat }: Place, ts: string, signal: AbortSignal): Promise<void> {
    if (ts === EPHEMERAL) return;
    await this.api(signal, (web) => web.chat.delete({ channel: chat, ts })).catch(unless("message_not_found"));
  }

  /** Resolves to the file's id: Slack posts the message later, and does not name it. */
  async sendFile({ chat, thread }: Place, { name, data }: OutgoingFile, signal: AbortSignal): Promise<string> {
    const upload = { channel_id: chat, filename: name, file: data };
    const placed = thread ? { ...upload, thread_ts: thread } : upload;
    const limitMs = UPLOAD_MS + uploadMs(data.length);
    const { files } = await this.api(signal, (web) => web.filesUploadV2(placed), { limitMs });
    return files[0]?.files?.[0]?.id ?? "";
  }

  async download({ ref, name, mime }: Attachment, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    if (!this.#isSlack(ref)) throw new ChannelError("permanent", say.foreignFile({ name }));
    const { headers, body } = await requestFile("Slack", ref, signal, this.settings.token);
    // Without the scope, the answer is a sign-in page.
    if (headers.get("content-type")?.startsWith("text/html") && !mime?.startsWith("text/"))
      throw new ChannelError("permanent", withFix(say.lacksScopes({ scopes: "files:read" }), say.scopeFix()));
    return body;
  }

  /** A linked file, such as one in Google Drive, has another host's address, which must not get the token. */
  #isSlack(address: string): boolean {
    if (!URL.canParse(address)) return false;
    const [{ protocol, hostname, origin }, { api_url }] = [new URL(address), this.settings];
    return (
      (protocol === "https:" && hostname.endsWith(".slack.com")) || origin === (api_url && new URL(api_url).origin)
    );
  }

  async threadStart({ chat, thread: ts = "" }: Inbound, signal: AbortSignal): Promise<Quote | undefined> {
    const read = () => this.api(signal, (web) => web.conversations.replies({ channel: chat, ts, limit: 1 }));
    const start = (await retrying(signal, read)).messages?.find((message) => message.ts === ts);
    if (start?.user) await this.names.learn(start.user, signal);
    return start && quoteOf(start as SlackMessage, { botId: this.#botId, nameOf: this.names.of });
  }

  /** Bots have no typing sign here, so the message gets a reaction. */
  async showTyping({ chat }: Place, replyTo: string, signal: AbortSignal): Promise<void> {
    const timestamp = tsOf(replyTo);
    if (!timestamp || this.#marked.has(chat + timestamp)) return;
    const adding = this.api(signal, (web) => web.reactions.add({ channel: chat, timestamp, name: WORKING_SIGN }));
    this.#marked.set(chat + timestamp, adding);
    await adding.catch(unless("already_reacted"));
  }

  async hideTyping({ chat }: Place, replyTo: string, signal: AbortSignal): Promise<void> {
    const timestamp = tsOf(replyTo);
    const adding = this.#marked.get(chat + timestamp);
    if (!timestamp || !adding) return;
    this.#marked.delete(chat + timestamp);
    // A quick answer must not overtake it.
    await adding.catch(() => {});
    const reaction = { channel: chat, timestamp, name: WORKING_SIGN };
    await retrying(signal, () => this.api(signal, (web) => web.reactions.remove(reaction))).catch(
      unless("no_reaction"),
    );
  }

  /** Slack's menu is fixed by the app's manifest. The names tell `!stop` from an exclamation. */
  async setCommands(commands: Command[]): Promise<void> {
    this.#commands = new Set(commands.map(({ name }) => name));
  }

  directChat(personId: string, signal: AbortSignal): Promise<string> {
    return this.directChats.with(personId, signal);
  }

  check(signal: AbortSignal): Promise<Finding[]> {
    return checkApp(this.api, signal);
  }
}
