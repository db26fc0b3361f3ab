import {
  type APIApplication,
  type APIGuild,
  ApplicationCommandOptionType,
  ApplicationFlags,
  ApplicationIntegrationType,
  InteractionContextType,
  Locale,
  PermissionFlagsBits,
  Routes,
} from "discord.js";
import { toPlain } from "../../src/base/messages.ts";
import { firstChars } from "../content.ts";
import type { Command, Finding, Menu } from "../contract.ts";
import { failedCheck, networkFix } from "../findings.ts";
import { type Api, classify } from "./api.ts";
import { say } from "./messages.ts";

const MAX_COMMANDS = 100;
const MAX_DESCRIPTION_CHARS = 100;
const COMMAND_NAME = /^[a-z0-9_-]{1,32}$/;

export function inviteLink(applicationId: string): string {
  const { ViewChannel, SendMessages, SendMessagesInThreads, ReadMessageHistory, AttachFiles } = PermissionFlagsBits;
  const permissions = ViewChannel | SendMessages | SendMessagesInThreads | ReadMessageHistory | AttachFiles;
  return `https://discord.com/oauth2/authorize?client_id=${applicationId}&scope=bot+applications.commands&permissions=${permissions}`;
}

const readApplication = (api: Api, signal: AbortSignal) =>
  api<APIApplication>("GET", Routes.currentApplication(), signal);

export async function checkApplication(api: Api, signal: AbortSignal): Promise<Finding[]> {
  try {
    const { id, name, flags } = await readApplication(api, signal);
    const servers = await api<APIGuild[]>("GET", Routes.userGuilds(), signal).catch(() => undefined);
    const hasIntent = flags & (ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited);
    return [
      { ok: true, text: say.accepted({ name, link: inviteLink(id) }) },
      ...(hasIntent ? [] : [{ ok: false, text: say.noIntent(), fix: say.intentFix() }]),
      ...(servers?.length === 0
        ? [{ ok: false, text: say.noServer(), fix: say.noServerFix({ link: inviteLink(id) }) }]
        : []),
    ];
  } catch (error) {
    return failedCheck(classify(error), networkFix("discord"));
  }
}

/** Discord refuses the whole menu for one bad entry, so those are left out. They still work when typed. */
export async function registerCommands(
  api: Api,
  commands: Command[],
  others: Menu[],
  textHint: string,
  signal: AbortSignal,
): Promise<void> {
  const fitted = ({ name, description }: Command): string =>
    firstChars(description.trim() || name, MAX_DESCRIPTION_CHARS);
  // Discord chooses among these by the language of the app.
  const localized = (words: (menu: Menu) => string | undefined) => {
    const entries = others.flatMap((menu) =>
      Object.values(Locale).flatMap((locale) =>
        `${locale}-`.startsWith(`${menu.language}-`) ? [[locale, words(menu)]] : [],
      ),
    );
    return entries.length > 0 && { description_localizations: Object.fromEntries(entries) };
  };
  const hints = localized((menu) => toPlain(say.commandText(), menu));
  const options = [{ type: ApplicationCommandOptionType.String, name: "text", description: textHint, ...hints }];
  const body = commands
    .filter(
      ({ name }, index) => COMMAND_NAME.test(name) && commands.findIndex((other) => other.name === name) === index,
    )
    .slice(0, MAX_COMMANDS)
    .map(({ name, description }) => ({
      name,
      description: fitted({ name, description }),
      ...localized((menu) => menu.commands.filter((each) => each.name === name).map(fitted)[0]),
      options,
      // By default, an app that someone adds to their account offers its commands in all their private chats.
      contexts: [InteractionContextType.Guild, InteractionContextType.BotDM],
      integration_types: [ApplicationIntegrationType.GuildInstall],
    }));
  await api("PUT", Routes.applicationCommands((await readApplication(api, signal)).id), signal, { body });
}
