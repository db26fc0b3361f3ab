import { randomUUID } from "node:crypto";
import type { Button } from "../../../channels/contract.ts";
import { textOf } from "../../base/errors.ts";
import type { Text } from "../../base/messages.ts";
import { addToHistory, readHistory } from "../../console/history.ts";
import { worded } from "../../console/output.ts";
import { describeActivity } from "../../gateway/live.ts";
import type { ChatEvent } from "../../gateway/local.ts";
import { say } from "../messages.ts";
import { saveReceived } from "./files.ts";
import type { Link } from "./link.ts";
import { aside, renderMarkdown, styled } from "./markdown.ts";
import { Screen } from "./screen.ts";

type MessageEvent = Extract<ChatEvent, { type: "message" }>;

/** An approval's buttons are once, perhaps always, and no. */
function answersOf(buttons: Button[]): (Button & { word: string })[] {
  const words = buttons.length > 2 ? ["yes", "always", "no"] : ["yes", "no"];
  return buttons.map((button, at) => ({ ...button, word: words[at] ?? "" }));
}

/** The chat in a terminal: turns keys into messages, and the gateway's events into what the screen shows. */
export class TerminalChat {
  private readonly screen: Screen;
  private readonly unanswered = new Set<string>();
  private readonly approvals = new Map<string, Button[]>();
  private draft?: { id: string; markdown: string; text: string };
  /** The words before a tool call get their last text only after its line has come. */
  private afterDraft: string[] = [];
  private isWorking = false;
  private wasInterrupted = false;

  constructor(private readonly link: Link) {
    this.screen = new Screen(readHistory(link.settings))
      .on("message", (text) => this.submit(text))
      .on("interrupt", () => this.interrupt())
      .on("typed", () => this.setInterrupted(false));
  }

  /** Resolves to whether the person left, rather than the gateway. */
  run(): Promise<boolean> {
    this.refresh();
    return new Promise<boolean>((resolve, reject) => {
      this.screen.once("close", () => resolve(true));
      this.follow().then(() => resolve(false), reject);
    }).finally(this.screen.close);
  }

  /** A turn's own notice tells what went wrong in it. */
  warn(line: string): void {
    if (!this.isWorking) this.screen.print(`${aside(line)}\n`);
  }

  private async follow(): Promise<void> {
    for await (const event of this.link.events) {
      this.take(event);
      this.refresh();
    }
  }

  private submit(text: string): void {
    const typed = text.trim().toLowerCase();
    if (typed === "/exit" || typed === "/quit") {
      this.screen.close();
      return;
    }
    const answer = this.answers().find(({ word }) => typed === word || typed === word[0]);
    this.send(answer?.command ?? text);
    this.screen.print("");
    try {
      if (!answer) addToHistory(this.link.settings, text);
    } catch (error) {
      this.screen.print(aside(say.historyNotSaved({ error: textOf(error) })));
    }
  }

  private send(text: string): void {
    const id = randomUUID();
    this.unanswered.add(id);
    this.isWorking = true;
    this.link.say({ id, text });
    this.refresh();
  }

  private interrupt(): void {
    if (this.wasInterrupted) this.screen.close();
    else if (this.isWorking) this.send("/stop");
    else if (this.screen.clearInput()) return;
    this.setInterrupted(true);
  }

  private setInterrupted(wasInterrupted: boolean): void {
    if (wasInterrupted === this.wasInterrupted) return;
    this.wasInterrupted = wasInterrupted;
    this.refresh();
  }

  private take(event: ChatEvent): void {
    if (event.type === "message") this.takeMessage(event);
    else if (event.type === "file") this.print(`${aside(saveReceived(this.link.settings.home, event))}\n`);
    else if (event.type === "removed") this.endDraft(event.id);
    else if (event.type === "done") {
      this.unanswered.delete(event.id);
      this.isWorking = this.unanswered.size > 0;
    } else {
      const { activity } = event;
      this.isWorking = true;
      const doing = activity.kind === "compacting" ? say.summarising() : describeActivity(activity);
      this.print(aside(`• ${activity.kind === "tool" ? `${activity.name} ${activity.detail}` : worded(doing)}`));
    }
  }

  private takeMessage({ id, markdown, draft, buttons }: MessageEvent): void {
    if (draft) {
      this.draft = { id, markdown, text: renderMarkdown(markdown) };
      this.isWorking = true;
    } else if (buttons) {
      this.approvals.set(id, buttons);
      this.print(`${renderMarkdown(markdown)}\n`);
    } else if (this.approvals.delete(id)) {
      // The question is on the screen already.
      this.print(`${aside(markdown.split("\n").at(-1) ?? "")}\n`);
    } else {
      // The notice of a stop takes the place of what was being written, which the person may want to read.
      if (this.wasInterrupted && this.draft?.id === id && !markdown.startsWith(this.draft.markdown))
        this.screen.print(`${this.draft.text}…\n`);
      this.screen.print(`${renderMarkdown(markdown)}\n`);
      this.endDraft(id);
    }
  }

  private print(text: string): void {
    if (this.draft) this.afterDraft.push(text);
    else this.screen.print(text);
  }

  private endDraft(id: string): void {
    if (this.draft?.id !== id) return;
    this.draft = undefined;
    for (const text of this.afterDraft.splice(0)) this.screen.print(text);
  }

  /** To the newest question, which is the one just above the prompt. */
  private answers(): ReturnType<typeof answersOf> {
    return answersOf([...this.approvals.values()].at(-1) ?? []);
  }

  private refresh(): void {
    const choices = this.answers().map(({ word }) => `[${word[0]}]${word.slice(1)}`);
    let status: Text = this.isWorking && choices.length === 0 ? say.working() : "";
    if (this.wasInterrupted) status = say.pressAgain();
    const prompt =
      choices.length > 0
        ? styled("yellow")(worded(say.askAllow({ choices: choices.join(", ") })))
        : styled("green")("> ");
    this.screen.show([this.draft?.text, aside(status)].filter(Boolean).join("\n"), prompt);
  }
}
