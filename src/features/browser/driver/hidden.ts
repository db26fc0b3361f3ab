// Keeps passwords, and what the owner typed, out of the page's text and screenshots. It is held in memory only.

import type { Frame, Locator, Page } from "playwright-core";
import { oneLine } from "../../../base/text.ts";

const MASK = "(hidden)";
/** A shorter text would be found all over a page, and is hidden only where it fills a field. */
const SHORTEST_ECHO = 4;
const MARK = "data-limpet-hidden";
const TEXT_FIELDS =
  "textarea, [contenteditable], input:not([type=hidden], [type=checkbox], [type=radio], [type=submit], [type=button])";
/** A frame that has not loaded has no fields, and would never answer. */
const FRAME_MS = 5000;

interface Field {
  value?: string;
  textContent: string;
  toggleAttribute(name: string, isOn: boolean): void;
}

/** As the accessibility tree has it. */
const tidy = (text: string): string => oneLine(text.replace(/[\u200b\u00ad]/g, ""));

const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

const loadedFrames = (page: Page) => page.frames().filter((frame) => frame.url() !== "");

export class Hidden {
  private readonly values = new Set<string>();
  private readonly typed = new Set<string>();

  addTyped(text: string): void {
    this.values.add(tidy(text));
    if (tidy(text).length >= SHORTEST_ECHO) this.typed.add(tidy(text));
  }

  /** A field's value can also be part of the name of what is around it, such as a table's cell. */
  async addPasswords(page: Page): Promise<void> {
    for (const value of await markFields(page, "input[type=password]")) this.addTyped(value);
  }

  /** All that are filled, since a page may reformat what is typed, or spread it over several. Returns the reformatted. */
  async addFilledFields(page: Page): Promise<string[]> {
    const typed = [...this.typed].map(bare);
    const values = await markFields(page, TEXT_FIELDS);
    const reformatted = values.filter((value) => !this.typed.has(tidy(value)) && typed.includes(bare(value)));
    for (const value of values) this.values.add(tidy(value));
    for (const value of reformatted) this.addTyped(value);
    return reformatted;
  }

  maskField(value: string): string {
    return this.values.has(tidy(value)) ? MASK : this.mask(value);
  }

  /** A form that is sent by GET puts what was typed in the address. */
  mask(text: string): string {
    const forms = [...this.typed]
      .sort((a, b) => b.length - a.length)
      .flatMap((each) => [
        each,
        encodeURIComponent(each.toWellFormed()),
        String(new URLSearchParams({ "": each })).slice(1),
      ]);
    return forms.reduce((masked, form) => masked.replaceAll(form, MASK), text);
  }

  /** What a screenshot must paint over. A site may fill in a field with what was typed on an earlier page. */
  async placesIn(page: Page): Promise<Locator[]> {
    const refilled = await inFrames(page, async (frame) => {
      const fields = frame.locator(TEXT_FIELDS);
      const values = await fields.evaluateAll((all: Field[]) => all.map((field) => field.value ?? field.textContent));
      return values.flatMap((value, at) => (value && this.maskField(value) !== value ? fields.nth(at) : []));
    });
    const others = loadedFrames(page).flatMap((frame) => [
      frame.locator(`[${MARK}]`),
      ...[...this.typed].map((text) => frame.getByText(text)),
    ]);
    return [...refilled, ...others];
  }
}

/** Marks those that are filled, and returns their values. */
async function markFields(page: Page, selector: string): Promise<string[]> {
  const read = (fields: Field[], mark: string): string[] =>
    fields.map((field) => {
      const value = field.value ?? field.textContent;
      field.toggleAttribute(mark, value !== "");
      return value;
    });
  return (await inFrames(page, (frame) => frame.locator(selector).evaluateAll(read, MARK))).filter(Boolean);
}

async function inFrames<Found>(page: Page, find: (frame: Frame) => Promise<Found[]>): Promise<Found[]> {
  const finding = loadedFrames(page).map((frame) => {
    const found = find(frame);
    const lapse = new Promise<Found[]>((done) => setTimeout(done, FRAME_MS, []));
    return (frame === page.mainFrame() ? found : Promise.race([found, lapse])).catch(() => []);
  });
  return (await Promise.all(finding)).flat();
}
