// One session's page, and the windows that it opens, of which the newest is in front.

import { readFile, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Dialog, Download, Frame, Locator, Page, Request } from "playwright-core";
import type { File, Interaction, Snapshot, Target } from "../protocol.ts";
import { closePage, screenNavigations } from "./devtools.ts";
import type { Hidden } from "./hidden.ts";
import { type AriaNode, outline } from "./outline.ts";

const LOAD_MS = 45_000;
const ACT_MS = 15_000;
/** A page has settled when it has asked for nothing this long. One that polls never does. */
const QUIET_MS = 400;
const SETTLE_MS = 5000;
const DOWNLOAD_MS = 45_000;
const DOWNLOAD_MB = 50;
const MOST_WINDOWS = 4;
const MOST_DOWNLOADS = 10;
const MOST_NOTES = 10;

interface Element {
  type?: string;
  closest(selector: string): { href: unknown } | null;
}

export class Tab {
  /** Whether a page's question is answered with OK. */
  confirms = false;
  /** Takes over the answering of dialogs. */
  onDialog?: (dialog: Dialog) => void;
  /** Called when another window has come to the front. */
  onFront?: () => void;
  private readonly pages: Page[] = [];
  private readonly loading = new Set<Request>();
  private lastRequestMs = 0;
  private notes: string[] = [];
  private downloads: File[] = [];
  private readonly downloading = new Set<Promise<unknown>>();
  /** The only host that the page may go to by itself. */
  private confinedTo?: string;
  private stoppedAt?: string;
  private lines: string[] = [];

  constructor(private readonly hidden: Hidden) {}

  get page(): Page {
    const page = this.pages.at(-1);
    if (!page) throw new Error("No page is open. Open one first.");
    return page;
  }

  get isOpen(): boolean {
    return this.pages.length > 0;
  }

  async adopt(page: Page): Promise<void> {
    if (this.pages.length >= MOST_WINDOWS) return closePage(page);
    this.pages.push(page);
    page.setDefaultTimeout(ACT_MS);
    page.setDefaultNavigationTimeout(LOAD_MS);
    const onEnd = (request: Request): void => {
      if (this.loading.delete(request)) this.lastRequestMs = Date.now();
    };
    page
      .on("request", (request) => this.loading.add(request))
      .on("requestfinished", onEnd)
      .on("requestfailed", onEnd)
      .on("popup", (popup) => this.adopt(popup).catch(() => {}))
      .on("dialog", (dialog) => (this.onDialog ? this.onDialog(dialog) : this.answer(dialog)))
      .on("download", (download) => this.keep(download))
      .on("crash", () => closePage(page))
      .on("close", () => {
        this.pages.splice(this.pages.indexOf(page), 1);
        this.onFront?.();
      });
    this.onFront?.();
    await screenNavigations(page, (url) => this.mayGoTo(url));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.pages].map((page) => closePage(page)));
  }

  unconfine(): void {
    this.confinedTo = undefined;
  }

  async open(url: string, isConfined: boolean): Promise<void> {
    await Promise.all(this.pages.slice(1).map((page) => closePage(page)));
    this.confinedTo = isConfined ? new URL(url).host : undefined;
    this.stoppedAt = undefined;
    const response = await this.page.goto(url, { waitUntil: "domcontentloaded" }).catch((error: Error) => {
      if (!this.stoppedAt && !error.message.includes("Download is starting")) throw error;
    });
    if (response && response.status() >= 400) this.note(`The server answered with status ${response.status()}.`);
  }

  /** Closes a window that has nowhere to go back to. */
  async back(): Promise<void> {
    const { page } = this;
    const before = page.url();
    this.unconfine();
    await page.goBack({ waitUntil: "domcontentloaded" });
    if (page.url() === before && this.pages.length > 1) await closePage(page);
  }

  async scroll(ref: string, isUp: boolean): Promise<void> {
    if (ref) return (await this.find(ref)).scrollIntoViewIfNeeded();
    const { width = 0, height = 0 } = this.page.viewportSize() ?? {};
    await this.page.mouse.move(width / 2, height / 2);
    await this.page.mouse.wheel(0, height * (isUp ? -0.9 : 0.9));
  }

  async locate(ref: string): Promise<Target> {
    const element = await (await this.find(ref)).elementHandle();
    const facts = await element.evaluate((each: Element) => [each.type, String(each.closest("a[href]")?.href ?? "")]);
    const frameUrl = addressOf(await element.ownerFrame());
    await element.dispose();
    const line = this.lines.find((each) => each.includes(`[${ref}]`))?.trim() ?? ref;
    return { pageUrl: this.page.url(), frameUrl, href: facts[1], isPassword: facts[0] === "password", line };
  }

  /** `approved` is what any yes was given for. */
  async act(ref: string, approved: Target, interaction: Interaction): Promise<void> {
    const { frameUrl, href } = await this.locate(ref);
    if (URL.parse(frameUrl)?.origin !== URL.parse(approved.frameUrl)?.origin || href !== approved.href)
      throw new Error("The page has changed meanwhile. Read it again.");
    const element = this.page.getByRef(ref);
    this.unconfine();
    if (interaction.action === "click") await element.click();
    if (interaction.action === "pick") await element.selectOption(interaction.options);
    if (interaction.action === "press") await element.press(interaction.key);
    if (interaction.action === "type") {
      await element.fill(interaction.text);
      if (interaction.submit) await this.page.keyboard.press("Enter");
    }
    if (interaction.action === "upload") {
      const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), element.click()]);
      // Without a type, Playwright takes it from the name.
      await chooser.setFiles(
        interaction.files.map(({ name, data }) => ({ name, mimeType: "", buffer: Buffer.from(data) })),
      );
      // The page's text does not show what a file field holds.
      this.note(`The field now holds ${interaction.files.map(({ name }) => name).join(", ")}.`);
    }
  }

  async screenshot(): Promise<Uint8Array> {
    await this.hidden.addPasswords(this.page);
    return this.page.screenshot({ type: "jpeg", quality: 70, mask: await this.hidden.placesIn(this.page) });
  }

  /** Waits for the page to settle, and hands out what has happened since the last snapshot. */
  async snapshot(): Promise<Snapshot> {
    await this.settle();
    const { page, hidden } = this;
    const tree = (await page.ariaSnapshotJSON({ mode: "ai", timeout: LOAD_MS })) as AriaNode[];
    await hidden.addPasswords(page);
    this.lines = outline(tree, page.url(), hidden);
    if (this.downloading.size > 0) this.note("A download is still under way. Read the page again to get it.");
    const { notes, downloads, stoppedAt } = this;
    [this.notes, this.downloads, this.stoppedAt] = [[], [], undefined];
    const heading = hidden.mask(`${await page.title().catch(() => "")}\n${page.url()}`).trim();
    return { text: [heading, "", ...this.lines].join("\n"), notes, downloads, stoppedAt };
  }

  private async settle(): Promise<void> {
    const startMs = Date.now();
    const isBusy = () => this.loading.size > 0 || Date.now() - Math.max(startMs, this.lastRequestMs) < QUIET_MS;
    const isNavigating = () => [...this.loading].some((request) => request.isNavigationRequest());
    while (isBusy() && Date.now() - startMs < (isNavigating() ? ACT_MS : SETTLE_MS)) await sleep(50);
    // What is open by now is a stream, and no reason to wait next time.
    this.loading.clear();
    await Promise.race([Promise.all(this.downloading), sleep(DOWNLOAD_MS)]);
  }

  private async find(ref: string): Promise<Locator> {
    const element = /^(f\d+)?e\d+$/.test(ref) && this.page.getByRef(ref);
    if (element && (await element.count().catch(() => 0)) > 0) return element;
    throw new Error(`The page has no element ${ref} now. Read it again, and use a ref from that.`);
  }

  private mayGoTo(url: string): boolean {
    const isAllowed = this.confinedTo === undefined || URL.parse(url)?.host === this.confinedTo;
    if (!isAllowed) this.stoppedAt = url;
    return isAllowed;
  }

  private answer(dialog: Dialog): void {
    const isQuestion = ["confirm", "prompt"].includes(dialog.type());
    const isAccepted = !isQuestion || this.confirms;
    const outcome = isAccepted ? "answered OK." : "cancelled. To answer OK, repeat the action with confirm: true.";
    if (dialog.message()) this.note(`The page showed a dialog: ${JSON.stringify(dialog.message())}. It was ${outcome}`);
    (isAccepted ? dialog.accept(dialog.defaultValue()) : dialog.dismiss()).catch(() => {});
  }

  private keep(download: Download): void {
    const name = download.suggestedFilename();
    const fetch = async (): Promise<void> => {
      if (this.downloads.length + this.downloading.size >= MOST_DOWNLOADS)
        throw new Error("there are too many at once");
      const path = await download.path();
      if ((await stat(path)).size > DOWNLOAD_MB * 2 ** 20) throw new Error(`it is larger than ${DOWNLOAD_MB} MB`);
      this.downloads.push({ name: this.hidden.mask(name), data: await readFile(path) });
    };
    const done = fetch()
      .catch((error: Error) => this.note(`${name} was not downloaded: ${error.message}`))
      .then(() => download.cancel().then(() => download.delete()))
      .catch(() => {})
      .finally(() => this.downloading.delete(done));
    this.downloading.add(done);
  }

  private note(text: string): void {
    this.notes = [...this.notes, this.hidden.mask(text)].slice(-MOST_NOTES);
  }
}

/** A frame without an address of its own belongs to the one that made it. */
const addressOf = (frame: Frame | null): string =>
  !frame ? "" : frame.url().startsWith("http") ? frame.url() : addressOf(frame.parentFrame());
