import type { Host } from "../contract.ts";
import { DirectChats } from "../socket/direct-chats.ts";
import { type Api, createApi, type SlackSettings } from "./api.ts";
import { Names } from "./names.ts";
import type { Context } from "./parse.ts";
import { SlashReplies } from "./slash-replies.ts";

/** The app in its workspace, which outlasts a connection. Receiving and sending share it. */
export class Bot {
  readonly api: Api;
  readonly names: Names;
  readonly directChats: DirectChats;
  readonly slashReplies: SlashReplies;
  /** Its `botId` is empty until the first connection. */
  readonly context: Context;

  constructor(
    readonly settings: SlackSettings,
    readonly host: Host,
  ) {
    this.api = createApi(settings, host.log);
    this.names = new Names(this.api);
    this.slashReplies = new SlashReplies(settings);
    this.context = { botId: "", nameOf: this.names.of };
    this.directChats = new DirectChats(host.state, async (users, signal) => {
      return (await this.api(signal, (web) => web.conversations.open({ users }))).channel?.id;
    });
  }
}
