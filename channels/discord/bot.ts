import { type APIChannel, Routes } from "discord.js";
import type { Host } from "../contract.ts";
import { DirectChats } from "../socket/direct-chats.ts";
import { type Api, createApi, type DiscordSettings } from "./api.ts";
import { Interactions } from "./interactions.ts";

/** The bot's account, which outlasts a session. Receiving and sending share it. */
export class Bot {
  readonly api: Api;
  readonly directChats: DirectChats;
  readonly interactions: Interactions;
  /** Empty until the first login. */
  id = "";

  constructor(
    readonly settings: DiscordSettings,
    readonly host: Host,
  ) {
    this.api = createApi(settings);
    this.interactions = new Interactions(this.api, host);
    this.directChats = new DirectChats(host.state, async (recipient_id, signal) => {
      return (await this.api<APIChannel>("POST", Routes.userChannels(), signal, { body: { recipient_id } })).id;
    });
  }
}
