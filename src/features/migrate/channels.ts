// What the rivals call each of Limpet's channels, and where they keep its settings.
import { type Address, formatAddress } from "../../../channels/address.ts";

/** The first of the names that holds anything. One in capitals is a variable, any other a key in the channel's section. */
type Find = (...names: string[]) => string | undefined;

interface Spelling {
  /** Where the channel goes by other names than Limpet's. */
  names?: string[];
  /** By their keys in Limpet's settings. */
  keys: Record<string, string[] | ((find: Find) => string | undefined)>;
}

interface Counterpart {
  /** An account's id, where a name could pass for an address. A name can be changed, and then taken by someone else. */
  account?: RegExp;
  openclaw?: Spelling;
  hermes?: Spelling;
}
type Rival = "openclaw" | "hermes";

const mailServer = (host: string | undefined, port: string, scheme = ""): string | undefined =>
  host && `${scheme}${host}:${port}`;

/** By Limpet's names. */
export const counterparts: Record<string, Counterpart> = {
  telegram: {
    account: /^\d+$/,
    openclaw: { keys: { token: ["botToken", "TELEGRAM_BOT_TOKEN"], api_url: ["apiRoot"] } },
    hermes: {
      keys: { token: ["TELEGRAM_BOT_TOKEN", "token"], api_url: (find) => find("base_url")?.replace(/\/bot$/, "") },
    },
  },
  discord: {
    account: /^\d+$/,
    openclaw: { keys: { token: ["token", "DISCORD_BOT_TOKEN"] } },
    hermes: { keys: { token: ["DISCORD_BOT_TOKEN", "token"] } },
  },
  slack: {
    account: /^[UW][A-Z\d]+$/,
    openclaw: { keys: { token: ["botToken", "SLACK_BOT_TOKEN"], app_token: ["appToken", "SLACK_APP_TOKEN"] } },
    hermes: { keys: { token: ["SLACK_BOT_TOKEN", "token"], app_token: ["SLACK_APP_TOKEN", "app_token"] } },
  },
  email: {
    hermes: {
      keys: {
        address: ["EMAIL_ADDRESS", "address"],
        password: ["EMAIL_PASSWORD"],
        imap: (find) => mailServer(find("EMAIL_IMAP_HOST", "imap_host"), find("EMAIL_IMAP_PORT") ?? "993", "imaps://"),
        smtp: (find) => mailServer(find("EMAIL_SMTP_HOST", "smtp_host"), find("EMAIL_SMTP_PORT") ?? "587"),
        auth_server: ["authserv_id", "EMAIL_AUTHSERV_ID"],
      },
    },
  },
  whatsapp: {
    hermes: {
      names: ["whatsapp_cloud"],
      keys: {
        token: ["WHATSAPP_CLOUD_ACCESS_TOKEN", "access_token"],
        phone_number_id: ["WHATSAPP_CLOUD_PHONE_NUMBER_ID", "phone_number_id"],
        app_secret: ["WHATSAPP_CLOUD_APP_SECRET", "app_secret"],
        verify_token: ["WHATSAPP_CLOUD_VERIFY_TOKEN", "verify_token"],
        port: (find) => find("WHATSAPP_CLOUD_WEBHOOK_PORT", "webhook_port") ?? "8090",
      },
    },
  },
  // What both call WhatsApp is a linked device, and not the business channel.
  whatsappweb: { openclaw: { names: ["whatsapp"], keys: {} }, hermes: { names: ["whatsapp"], keys: {} } },
  wechat: {
    openclaw: { names: ["openclaw-weixin"], keys: { token: ["token"], api_url: ["baseUrl"], cdn_url: ["cdnBaseUrl"] } },
    hermes: { names: ["weixin"], keys: { token: ["WEIXIN_TOKEN", "token"], api_url: ["WEIXIN_BASE_URL", "base_url"] } },
  },
  // Both reach signal-cli by HTTP, so neither has a socket.
  signal: {
    openclaw: { keys: { account: ["account"] } },
    hermes: { keys: { account: ["SIGNAL_ACCOUNT", "account"] } },
  },
  matrix: {
    account: /^@[^\s:]+:\S+$/,
    openclaw: {
      keys: { homeserver: ["homeserver", "MATRIX_HOMESERVER"], token: ["accessToken", "MATRIX_ACCESS_TOKEN"] },
    },
    hermes: { keys: { homeserver: ["MATRIX_HOMESERVER", "homeserver"], token: ["MATRIX_ACCESS_TOKEN", "token"] } },
  },
  dingtalk: {
    openclaw: {
      names: ["dingtalk", "dingtalk-connector"],
      keys: {
        client_id: ["clientId", "DINGTALK_CLIENT_ID"],
        client_secret: ["clientSecret", "DINGTALK_CLIENT_SECRET"],
      },
    },
    hermes: {
      keys: {
        client_id: ["client_id", "DINGTALK_CLIENT_ID"],
        client_secret: ["client_secret", "DINGTALK_CLIENT_SECRET"],
      },
    },
  },
  feishu: {
    account: /^ou_\w+$/,
    openclaw: { keys: { app_id: ["appId"], app_secret: ["appSecret"], domain: ["domain"] } },
    hermes: {
      keys: {
        app_id: ["FEISHU_APP_ID", "app_id"],
        app_secret: ["FEISHU_APP_SECRET", "app_secret"],
        domain: ["FEISHU_DOMAIN", "domain"],
      },
    },
  },
  wecom: {
    openclaw: { keys: { bot_id: ["botId"], secret: ["secret"] } },
    hermes: { keys: { bot_id: ["WECOM_BOT_ID", "bot_id"], secret: ["WECOM_SECRET", "secret"] } },
  },
};

export const isVariable = (name: string): boolean => name === name.toUpperCase();

const spellingsOf = (rival: Rival) =>
  Object.entries(counterparts).flatMap(([ours, { [rival]: spelling }]) =>
    spelling ? { ours, names: spelling.names ?? [ours], keys: spelling.keys } : [],
  );

const spellingOf = (rival: Rival, theirs: string) => spellingsOf(rival).find(({ names }) => names.includes(theirs));

/** Limpet's name for a rival's channel. One that it lacks keeps its own. */
export const channelNamed = (rival: Rival, theirs: string): string => spellingOf(rival, theirs)?.ours ?? theirs;

/** Its settings by Limpet's keys, and the variables that they may have come from. */
export function settingsOf(rival: Rival, theirs: string, lookUp: (name: string) => string | undefined) {
  const variables: string[] = [];
  const find: Find = (...names) => {
    variables.push(...names.filter(isVariable));
    return names.map(lookUp).find(Boolean);
  };
  const keys = Object.entries(spellingOf(rival, theirs)?.keys ?? {});
  const values = keys.map(([key, where]) => [key, Array.isArray(where) ? find(...where) : where(find)] as const);
  return { settings: Object.fromEntries(values), variables };
}

/** The rival's names for the channels that one of these variables sets up. */
export const channelsSetUpBy = (rival: Rival, variables: Record<string, string>): string[] =>
  spellingsOf(rival)
    .flatMap(({ names }) => names.slice(0, 1))
    .filter((name) => settingsOf(rival, name, () => undefined).variables.some((variable) => variables[variable]));

/** Ids come as `42`, `tg:42`, `telegram:group:-42`, `user:U1`, `uuid:…` or `<@42>`, and on WhatsApp as `+42` or `42@s.whatsapp.net`. */
export const bareId = (id: string, theirs: string): string =>
  id
    .replace(new RegExp(`^((${theirs.replace(/[^\w-]/g, "")}|tg|user|uuid|chat|channel|group|room):)+`, "i"), "")
    .replace(/^<@!?(\w+)>$/, "$1")
    .replace(theirs === "whatsapp" ? /^\+|@s\.whatsapp\.net$/g : /^$/, "");

/** A rival's place, in Limpet's words. */
export const placeIn = (rival: Rival, { channel, chat, thread }: Address): Address => ({
  channel: channelNamed(rival, channel),
  chat: bareId(chat, channel),
  thread,
});

/** `to` is a chat, perhaps with a thread after it. */
export function addressIn(rival: Rival, channel: string, to: string, thread?: string): string {
  // A Matrix id ends in its server, which may end in a port.
  const form = channel === "matrix" ? /^(.*?)(?::(\$.*))?$/s : /^(.*?)(?::(?:topic:)?([^:]*\d))?$/s;
  const [, chat = "", topic] = form.exec(bareId(to, channel)) ?? [];
  return formatAddress(placeIn(rival, { channel, chat, thread: thread ?? topic }));
}
