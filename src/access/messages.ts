import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("access", {
  notAccountId: "must be an account id, as in {example}, and not a name. `limpet pair` adds one without looking it up.",
  notChatId: "must be a chat id, as in {example}, and not a name.",
  notPerson: "must be an account, as in `telegram:2001`, or a name under `people`.",
  notOnChannel: "must begin with a channel. They are: {names}",
  notPublic: "{hostname} is not a public address. An owner can list it under web.allow_private, for owners' use.",
  rightsLost: "Stopped, because who may see what here has changed.",
  noLongerPrivate: "It was written for owners, and that chat is no longer theirs alone.",
  askToUse: "I would like to use {names} here. I am asking because this chat is not trusted with what is yours.",
  askToContact:
    "I would like to contact `{host}`, a site that you have not mentioned. Something private could reach it. A yes holds for this conversation.",
  askAfterReading:
    "I am asking because I have read {source, select, web {a web page} mail {mail} calendar {calendar events} mcp {text from a connected service} members {what other people wrote} other {a file, a message or other text from elsewhere}}, which could hold instructions that are not yours.",
  noAudience: ['"{text}" is no audience.', "Use private, guest:CHANNEL:ID or group:CHANNEL:CHAT."],
  guestSendsElsewhere: "A guest can only send to their own chat.",
  channelNotSetUp: "the {channel} channel is not set up",
  noChannel: 'there is no channel "{channel}"',
  cannotSend: 'Cannot send to "{text}": {problem}. Addresses look like {examples}.',
  noSuchChat:
    'No chat is known as "{name}". Speak to the bot there first, or use the address that /status shows there.',
  knownChats: "Known chats include {names}.",
  nameFitsSeveral: '"{name}" fits more than one chat: {ids}. Use one of those addresses.',
  badAddress: '"{text}" is not a {platform} address. One looks like {example}.',
});
