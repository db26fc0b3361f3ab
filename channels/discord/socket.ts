import { setTimeout as sleep } from "node:timers/promises";
import { Client, Events, GatewayCloseCodes, GatewayIntentBits, Options, SimpleShardingStrategy } from "discord.js";
import type { WebSocket } from "ws";
import type { Message } from "../../src/base/messages.ts";
import { ChannelError, type Host } from "../contract.ts";
import type { Connection } from "../socket/connection.ts";
import { classify, type DiscordSettings, restOptions } from "./api.ts";
import { say } from "./messages.ts";

const CONNECT_MS = 45_000;
const RESUME_MS = 15_000;
const CLOSE_MS = 200;
/** Discord resets the token of a bot that logs in 1,000 times in a day. The last of them are spread over the rest of it. */
const RESERVED_LOGINS = 250;

export class IntentRefused extends Error {}

type Manager = ConstructorParameters<typeof SimpleShardingStrategy>[0];
type Shards = Map<number, { connection: WebSocket | null; internalConnect(): Promise<void> }>;

/**
 * `Client.destroy` misses a shard that is between two tries, which then connects again, and leaves one in mid-handshake
 * to throw with no listener. It also waits for a silent peer. The library has no public way to reach the socket,
 * so package.json pins discord.js and @discordjs/ws, whose private parts these are.
 */
function cutSockets(strategy: SimpleShardingStrategy): void {
  for (const shard of (strategy as unknown as { shards: Shards }).shards.values()) {
    shard.internalConnect = async () => {};
    const socket = shard.connection?.on("error", () => {});
    setTimeout(() => socket?.terminate(), CLOSE_MS).unref();
  }
}

/** Discord keeps the count, so a crash loop cannot lose it. */
async function paceLogin(manager: Manager, host: Host, signal: AbortSignal): Promise<void> {
  const { remaining, reset_after } = (await manager.fetchGatewayInformation()).session_start_limit;
  if (remaining >= RESERVED_LOGINS) return;
  const waitMs = Math.ceil(reset_after / Math.max(1, remaining));
  host.warn(say.fewLogins({ remaining, seconds: Math.ceil(waitMs / 1000) }));
  await sleep(waitMs, undefined, { signal });
}

/** A client for one login. The library resumes it after a drop; anything worse fails the connection. */
export function createClient(settings: DiscordSettings, host: Host, connection: Connection, readContent: boolean) {
  const { signal, fail } = connection;
  const lost = (cause: Message) => fail(new ChannelError("transient", cause));
  let deadline: NodeJS.Timeout | undefined;
  let strategy: SimpleShardingStrategy | undefined;
  let logins = 0;

  function expectWithin(limitMs: number): void {
    if (!signal.aborted) deadline ??= setTimeout(lost, limitMs, say.lost());
  }

  function flowing(): void {
    clearTimeout(deadline);
    deadline = undefined;
    if (!signal.aborted) host.connected();
  }

  class PacedStrategy extends SimpleShardingStrategy {
    constructor(private readonly owner: Manager) {
      super(owner);
    }

    override async connect(): Promise<void> {
      await paceLogin(this.owner, host, signal);
      signal.throwIfAborted();
      expectWithin(CONNECT_MS);
      await super.connect();
    }
  }

  /** A new session has a gap before it, so it must start as a new connection, which reads the history. */
  async function waitForIdentify(): Promise<void> {
    if (++logins === 1) return;
    lost(say.sessionEnded());
    await new Promise(() => {});
  }

  const { Guilds, GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
  const selfOnly = { maxSize: 0, keepOverLimit: ({ id }: { id: string }) => id === client.user?.id };
  const client: Client = new Client({
    intents: Guilds | GuildMessages | DirectMessages | (readContent ? MessageContent : 0),
    rest: restOptions(settings),
    waitGuildTimeout: 3_000,
    // Messages are read from raw events; only channels and roles are looked up.
    makeCache: Options.cacheWithLimits({
      MessageManager: 0,
      GuildMessageManager: 0,
      DMMessageManager: 0,
      ReactionManager: 0,
      PresenceManager: 0,
      VoiceStateManager: 0,
      ThreadMemberManager: 0,
      GuildEmojiManager: 0,
      GuildStickerManager: 0,
      GuildScheduledEventManager: 0,
      UserManager: selfOnly,
      GuildMemberManager: selfOnly,
    }),
    ws: {
      buildStrategy(manager) {
        strategy = new PacedStrategy(manager);
        return strategy;
      },
      buildIdentifyThrottler: () => ({ waitForIdentify }),
    },
  });

  client.on(Events.ClientReady, flowing).on(Events.ShardResume, flowing);
  client.on(Events.ShardReconnecting, () => {
    host.log.debug("The connection to Discord dropped, and will be resumed");
    expectWithin(RESUME_MS);
  });
  client.on(Events.Error, (error) => host.log.debug({ err: error }, "discord.js reported an error"));
  client.on(Events.ShardDisconnect, ({ code }) => {
    if (code === GatewayCloseCodes.DisallowedIntents) return fail(new IntentRefused());
    const closed = say.closed({ reason: String(GatewayCloseCodes[code]), code });
    fail(new ChannelError("fatal", code === GatewayCloseCodes.AuthenticationFailed ? say.badToken() : closed));
  });
  signal.addEventListener("abort", () => {
    clearTimeout(deadline);
    if (strategy) cutSockets(strategy);
    client.destroy().catch(() => {});
  });

  const login = () =>
    client.login(settings.token).catch((error) => {
      throw error?.code === "TokenInvalid" ? new ChannelError("fatal", say.badToken()) : classify(error);
    });
  return { client, login };
}
