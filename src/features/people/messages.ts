import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("people", {
  invite: "Invite a guest",
  inviteInDirect: "Use /invite in a direct chat, so that nobody else sees the code.",
  inviteCode: "Have your guest send me `{code}` in a direct message. It works once, for {life}.",
  inviteLink: "Or pass on this link, where they only press Start:",

  stranger: "`{name}` (`{account}`) wrote to me, and got no answer. Let them in as a guest?",
  lastToday: "That makes {most} today, so I will not ask about more for now.",
  howToAnswer: "Answer `/people admit {number}` or `/people ignore {number}`.",
  admitButton: "Let them in",
  ignoreButton: "Ignore",
  noSuchStranger: "I have not asked about a stranger with the number {number}.",
  admitted: "`{name}` is now a guest.",
  ignored: "`{name}` stays outside, and I will not ask again.",
  knownAlready: "`{name}` is in already. `/people remove {account}` takes them out.",
  welcome: "You are now a guest of this assistant. Say hello, or try /help.",

  people: "List owners and guests, remove one, or give a guest tools",
  usage:
    "Use /people, `/people remove WHO`, `/people grant WHO TOOL` or `/people revoke WHO TOOL`. /invite adds a guest.",
  inPrivate: "Use /people in a private chat.",
  member: "{name} `{accounts}`: {role, select, owner {owner} other {guest}}",
  granted: "may use `{tools}`",
  nobody: "Nobody is paired yet.",
  unknown: 'No owner or guest is called "{who}". /people lists them.',
  several: '"{who}" fits more than one person. Use one of these: `{accounts}`',
  notYourself: "You cannot remove yourself. Another owner can.",
  lastOwner: "`{name}` is the only owner on {channel}, which would then answer nobody. Pair another owner there first.",
  byVariable: "`{account}` is listed through a variable. Remove it from config.yaml by hand.",
  ownersHaveAll: "`{name}` is an owner, and has every tool.",
  notGrantable:
    "`{tool}` cannot be granted. A guest can be given MCP tools, as in `mcp_home_*`, and `mixture_of_agents`, but never commands, files, settings, mail or the browser.",
  noSuchTool: "No tool matches `{tool}`. These can be granted: `{known}`",
  notGranted: "`{name}` has not been granted `{tool}`. /people shows what they have.",
  remove: "Remove `{name}`, who is then no longer answered",
  grant: "Let `{name}` use `{tool}` without asking",
  revoke: "Take `{tool}` away from `{name}`",
  ask: "I would like to change who may do what, which always needs your yes. {summary}.",
  done: "Done: {summary}. To take it back, tell me to undo change {id}.",
});
