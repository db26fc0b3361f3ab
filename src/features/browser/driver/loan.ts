// A tab while the owner drives it.

import type { Dialog, Page, Response } from "playwright-core";
import type { Gesture, Report, Size } from "../protocol.ts";
import type { Hidden } from "./hidden.ts";
import { VIEWPORT } from "./profile.ts";
import type { Tab } from "./tab.ts";

export class Loan {
  private size: Size = VIEWPORT;
  private shown?: Page;
  private showing: Promise<void> = Promise.resolve();
  /** What has been typed since the last click or key. */
  private typing = "";
  private readonly typed: string[] = [];
  private readonly visited = new Set<string>();
  /** Those that wait for the owner, who is shown the first. */
  private readonly dialogs: Dialog[] = [];
  private onAsked?: () => void;
  private readonly context;

  constructor(
    private readonly tab: Tab,
    private readonly hidden: Hidden,
    private readonly report: (report: Report) => void,
  ) {
    this.context = tab.page.context().on("response", this.onResponse);
    tab.unconfine();
    tab.onDialog = (dialog) => {
      this.dialogs.push(dialog);
      this.reportQuestion();
      this.onAsked?.();
    };
    tab.onFront = () => void this.show();
    void this.show();
  }

  /** A page stands still while it asks, and so does the gesture that made it ask. The answer must not wait for that. */
  async follow(gesture: Gesture): Promise<void> {
    if (gesture.type === "answer") return this.answer(gesture.isOk, gesture.text);
    if (gesture.type === "size") this.size = { width: gesture.width, height: gesture.height };
    if (this.dialogs.length > 0) return gesture.type === "size" ? void this.show() : undefined;
    await new Promise<void>((resolve, reject) => {
      this.onAsked = resolve;
      this.perform(gesture).then(resolve, reject);
    });
  }

  private async answer(isOk: boolean, text?: string): Promise<void> {
    const dialog = this.dialogs.shift();
    this.reportQuestion();
    if (text) {
      this.hidden.addTyped(text);
      this.typed.push(text);
    }
    // Its window may have closed.
    await (isOk ? dialog?.accept(text) : dialog?.dismiss())?.catch(() => {});
  }

  private reportQuestion(): void {
    const [dialog] = this.dialogs;
    const question = dialog && { type: dialog.type(), message: dialog.message(), defaultValue: dialog.defaultValue() };
    this.report({ kind: "question", question });
  }

  private async perform(gesture: Gesture): Promise<void> {
    const { page } = this.tab;
    const { mouse, keyboard } = page;
    if (gesture.type === "size") return this.show();
    if (!this.visited.has(page.url())) await this.noteVisit(page.url());
    if (gesture.type === "text") {
      this.typing += gesture.text;
      return keyboard.type(gesture.text);
    }
    if (gesture.type === "key" && gesture.key === "Backspace") this.typing = [...this.typing].slice(0, -1).join("");
    else if (gesture.type !== "move" && gesture.type !== "wheel") await this.endTyping();
    if ("x" in gesture) await mouse.move(gesture.x, gesture.y);
    if (gesture.type === "down") await mouse.down();
    if (gesture.type === "up") await mouse.up();
    if (gesture.type === "wheel") await mouse.wheel(gesture.right, gesture.down);
    if (gesture.type === "key") await keyboard.press(gesture.key);
    if (gesture.type === "open") await this.tab.open(gesture.url, false);
    if (gesture.type === "back") await this.tab.back();
  }

  async end(): Promise<void> {
    const { tab } = this;
    this.context.off("response", this.onResponse);
    tab.onDialog = undefined;
    tab.onFront = undefined;
    while (this.dialogs.length > 0) await this.answer(false);
    await this.endTyping();
    // A login may since have set cookies for a wider domain.
    await this.reportSites([...this.visited]);
    await this.showing;
    await this.shown?.screencast.stop().catch(() => {});
    if (tab.isOpen) await tab.page.setViewportSize(VIEWPORT);
  }

  private async endTyping(): Promise<void> {
    if (!this.typing) return;
    this.hidden.addTyped(this.typing);
    this.typed.push(this.typing);
    this.typing = "";
    if (this.tab.isOpen) this.typed.push(...(await this.hidden.addFilledFields(this.tab.page)));
    await this.reportSites([...this.visited]);
  }

  /** Every hop counts, since a single sign-on logs in at hosts that it only passes through. */
  private readonly onResponse = async (response: Response): Promise<void> => {
    if (!response.request().isNavigationRequest() || !this.tab.isOpen) return;
    if (response.frame() === this.tab.page.mainFrame()) await this.noteVisit(response.url());
  };

  private async noteVisit(url: string): Promise<void> {
    if (!url.startsWith("http")) return;
    this.visited.add(url);
    await this.reportSites([url]);
  }

  private async reportSites(urls: string[]): Promise<void> {
    if (urls.length === 0) return;
    const domains = (await this.context.cookies(urls)).map(({ domain }) => domain);
    const sites = [...new Set([...urls.map((url) => new URL(url).hostname), ...domains])];
    this.report({ kind: "login", sites, typed: this.typed });
  }

  /** Streams the window that is in front, at the size of the owner's screen. */
  private show(): Promise<void> {
    const stream = async (): Promise<void> => {
      await this.shown?.screencast.stop().catch(() => {});
      const [page, size] = [this.tab.page, this.size];
      this.shown = page;
      await page.setViewportSize(size);
      await page.screencast.start({
        size,
        quality: 75,
        onFrame: ({ data: jpeg, viewportWidth: width, viewportHeight: height }) =>
          this.report({ kind: "picture", picture: { jpeg, width, height, url: page.url() } }),
      });
    };
    // A window may close at any moment, and the next one is then shown.
    this.showing = this.showing.then(stream).catch(() => {});
    return this.showing;
  }
}
