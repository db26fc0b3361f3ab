import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("memory", {
  command: "Show what I remember",
  usage:
    "`/memory` shows what I remember here, `/memory undo NUMBER` takes back a change to it, and `/memory redo NUMBER` makes it again. `/memory archive` shows what no longer fits, for `/memory restore WORDS` or `/memory forget WORDS`.",
  heading: "**{file}** ({chars} of {most} characters)",
  headingInShell:
    "{file} ({chars} of {most} characters{isOver, select, true {; what is over is left out of the prompt, and can be searched} other {}})",
  pinnedEntry: "{entry} (pinned)",
  empty: "Nothing yet.",
  emptyArchive: "The archive is empty.",
  noSuchChange: "There is no change {id} to this chat's memory.",
  undone: "Undone: {summary}",
  redone: "Done again: {summary}",
  changedSince: '"{entry}" has been changed or removed since. Nothing was changed. Undo the later change first.',
  changed: "Memory: {summary} (/memory undo {id})",

  // A change, and its reason
  stored:
    "{verb, select, pin {Pinned} update {Updated} restore {Restored} other {Saved}}{fits, select, true {} other { in the archive, as it cannot fit in the file}}: {entry}",
  removed: "Removed: {entry}",
  lostByEdit: "An edit removed or reworded {count, plural, one {# entry} other {# entries}}",
  editedByHand: "The file was edited outside Limpet.",
  byJob: "Saved by a scheduled job.",
  byFlush: "Saved before the conversation was summarised.",
  withOutsideText: "The conversation held words from elsewhere, such as a web page.",
  fromShell: "From the command line.",

  // What came of a request
  alreadySaved: "That is already saved{heading, select, none {} other { under the heading {heading}}}.",
  size: "{file} holds {chars} of {most} characters.",
  evicted: "To make room, these moved to the archive, where a search finds them:",
  noRoom:
    "{file} has no room for that within its {most} characters, and a pinned entry is never archived. Nothing was changed. Shorten, unpin or remove an entry first.",
  secretAtRisk: "That would put {mask} in place of the secret. Nothing was changed. Edit {file} by hand.",
  entryChanged: "That entry has been changed or removed meanwhile, so nothing was done.",
  noneArchived: "No archived entry of {file} holds that text.",
  severalHeadings: "Several headings have that title. Give one of:\n{headings}",
  fromChat: "By a command in a chat.",
  emptyEntry: "An entry cannot be empty.",
  noSuchEntry: "No entry of {file} holds that text. It has:\n{entries}",
  noEntries: "No entry of {file} holds that text. It is empty.",
  severalEntries: "{count} entries hold that text. Give more of the one you mean, as it is written here:\n{entries}",

  // Sessions and search
  noSessions: "No sessions to show.",
  noSuchSession: 'There is no session "{id}". "limpet sessions list" shows them.',
  severalSessions: 'Several sessions start with "{id}". Give more of the id.',
  sessionBusy: "Session {id} is in the middle of a turn. Let it end, or send /stop, and try again.",
  sessionDeleted: "Deleted session {id}.",
  nothingFound: "Nothing found.",
  queryTooLong: "A query may have up to {most} characters.",
  speaker:
    "{type, select, user {User} assistant {Assistant} compaction {Summary so far} other {The last exchange was taken back}}",
  resultOf: "Result of {tool}",

  // Changes that wait for a yes
  askToChange:
    "A change to what I remember waits for you. {why}\n{change}\n`/memory confirm {id}` or `/memory undo {id}`",
  toSave: "Save: {entry}",
  toRemove: "Remove: {old}",
  toReplace: "Replace “{old}” with: {entry}",
  waiting: "**Waiting for** `/memory confirm NUMBER`",
  waitingChange: "{id}: {change}",
  confirmed: "Confirmed change {id}.",
  ownersConfirm: "Only an owner can confirm a change to memory.",

  // What is wrong with a value. Each follows its key's name.
  mustBeFraction: "must be from 0 to 1",
  mustBeName: 'may hold only letters, digits, "-" and "_"',
});
