// Judges a storm by what the platforms show and what the commands left behind.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { tasksIn } from "./tasks.ts";

const isCrashNotice = ({ text }) => text.includes("Limpet crashed 3 times");
const samePlace = (a, b) => a.platform === b.platform && a.chat === b.chat && a.thread === b.thread;

/** What the chats show, with the process that sent each message and whether that was its last one to the chat. */
function shownIn({ platforms, deaths }) {
  return platforms.flatMap((platform) =>
    platform.messages.flatMap((message, index) => {
      const death = deaths.find((counts) => index < counts[platform.name])?.[platform.name];
      const isLast = !platform.messages.slice(index + 1, death).some(({ chat }) => chat === message.chat);
      return message.deleted ? [] : { ...message, platform, index, isLastBeforeKill: death !== undefined && isLast };
    }),
  );
}

function copiesOf(shown) {
  const copies = new Map();
  for (const message of shown)
    for (const mark of message.text.match(/\b(head|tail)-\d+\b/g) ?? [])
      copies.set(mark, [...(copies.get(mark) ?? []), message]);
  return (mark) => copies.get(mark) ?? [];
}

/** The messages without a whole answer. A crash notice stands for one turn: neighbours in one queue at its place. */
export function lostIn(record) {
  const shown = shownIn(record);
  const [copies, notices] = [copiesOf(shown), shown.filter(isCrashNotice)];
  const excused = new Set();
  return record.said.filter((message) => {
    if (copies(`head-${message.number}`).length > 0 && copies(`tail-${message.number}`).length > 0) {
      excused.delete(message.queue);
      return false;
    }
    if (excused.has(message.queue)) return false;
    const notice = notices.findIndex((each) => samePlace(each, message));
    if (notice < 0) return true;
    notices.splice(notice, 1);
    excused.add(message.queue);
    return false;
  });
}

export function count(record) {
  const { bot, platforms, said } = record;
  const shown = shownIn(record);
  const copies = copiesOf(shown);
  const marksOf = ({ number }) => [copies(`head-${number}`), copies(`tail-${number}`)];
  const numbers = (messages) => messages.map(({ number }) => number);

  const latest = new Map();
  const outOfOrder = said.filter((message) => {
    const answer = copies(`tail-${message.number}`).at(-1);
    if (!answer) return false;
    const position = answer.index + answer.text.search(`tail-${message.number}\\b`) / 10_000;
    const isEarly = position < latest.get(message.queue);
    latest.set(message.queue, position);
    return isEarly;
  });

  const traceFile = join(bot.home.files, "trace");
  const trace = existsSync(traceFile) ? readFileSync(traceFile, "utf8").trim().split("\n") : [];

  // Every copy but the last is a duplicate, and so is a preview or a progress line that was left standing.
  const duplicates = new Set([
    ...said.flatMap(marksOf).flatMap((each) => each.slice(0, -1)),
    ...shown.filter(({ text }) => /^(Working, step|Half of)/.test(text)),
  ]);
  const db = new Sqlite(bot.home.database, { readonly: true });
  const receipts = new Set(db.prepare("SELECT messageId FROM receipts").pluck().all());
  const interrupted = db
    .prepare("SELECT count(*) FROM log WHERE type = 'result' AND body LIKE '%is unknown%'")
    .pluck()
    .get();
  db.close();
  const isFromKill = ({ isLastBeforeKill, id }) => isLastBeforeKill && !receipts.has(id);
  const unreceipted = shown.filter(({ id }) => !receipts.has(id));
  const strays = new Set([...duplicates, ...unreceipted]);

  const tasks = tasksIn(record);
  const endings = {};
  for (const name of tasks.map(({ kind, status }) => `${kind}s ${status}`).sort())
    endings[name] = (endings[name] ?? 0) + 1;

  return {
    mustBeNone: {
      lost: numbers(lostIn(record)),
      "in the wrong chat": numbers(
        said.filter((each) =>
          marksOf(each)
            .flat()
            .some((copy) => !samePlace(copy, each)),
        ),
      ),
      "out of order": numbers(outOfOrder),
      "tasks with no result or account": numbers(tasks.filter(({ hasEnded }) => !hasEnded)),
      "tasks started twice": numbers(tasks).filter((number, index, all) => all.indexOf(number) < index),
      "tool calls run twice": trace.filter((number, index) => trace.indexOf(number) < index),
      "refused as malformed": [bot.model, ...platforms].flatMap(({ refused }) => refused),
      "duplicates with no kill to blame": [...strays]
        .filter((each) => !isFromKill(each))
        .map(({ platform, text }) => `${platform.name}: ${text.slice(0, 60)}`),
    },
    counted: {
      messages: said.length,
      ...record.faults,
      tasks: tasks.length,
      ...endings,
      "tool calls run": trace.length,
      "tool calls cut off by a kill": interrupted,
      "crash notices": shown.filter(isCrashNotice).length,
      "duplicates from a kill between send and receipt": [...strays].filter(isFromKill).length,
    },
  };
}
