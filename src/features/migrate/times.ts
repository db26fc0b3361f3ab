// When old messages were written, though some do not say.
import { textOf } from "./loose.ts";

/** As seconds this is the year 5138, and as milliseconds 1973. */
const MOST_SECONDS = 1e11;

/** From seconds, milliseconds or a date as text. */
export function timeOf(value: unknown): number | undefined {
  const text = textOf(value) ?? "";
  const number = Number(text);
  const ms = Number.isNaN(number) ? Date.parse(text) : number < MOST_SECONDS ? number * 1000 : number;
  return ms > 0 && ms < MOST_SECONDS * 1000 ? Math.round(ms) : undefined;
}

/** Gives each item its own time, else the last one before it, else the first after it, else `otherwiseMs`. */
export function dated<Item>(items: Item[], read: (item: Item) => number | undefined, otherwiseMs: number) {
  const ownTimes = items.map(read);
  let atMs = ownTimes.find(Boolean) ?? otherwiseMs;
  return items.map((item, index): [Item, number] => {
    atMs = ownTimes[index] ?? atMs;
    return [item, atMs];
  });
}
