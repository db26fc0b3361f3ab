import { EventEmitter } from "node:events";
import { clearScreenDown, createInterface, cursorTo, emitKeypressEvents, type Key, moveCursor } from "node:readline";
import { PassThrough } from "node:stream";
import stringWidth from "fast-string-width";
import { MESSAGES_KEPT } from "../../console/history.ts";
import { harmless } from "../../console/output.ts";
import { Folds, LINE_BREAK } from "./folds.ts";

const BRACKETED_PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l" };
/** Rows left for the line that is being typed. */
const INPUT_ROWS = 4;

const { stdin, stdout } = process;

/**
 * Finished text, which scrolls, above a live area and a line editor. The live area is part of readline's prompt, so
 * readline does the redrawing, and what is being typed is never disturbed.
 */
export class Screen extends EventEmitter<{ message: [string]; interrupt: []; typed: []; close: [] }> {
  private readonly folds = new Folds();
  private readonly editor;
  private live = "";
  private prompt = "";
  private pasted?: string;
  private isClosed = false;

  constructor(history: string[]) {
    super();
    // Keys reach the editor through `press`.
    this.editor = createInterface({
      input: new PassThrough(),
      output: stdout,
      terminal: true,
      prompt: "",
      history: history.map((message) => this.folds.fold(message)),
      historySize: MESSAGES_KEPT,
    });
    this.editor.on("line", (line) => this.emit("message", this.folds.unfold(line)));
    emitKeypressEvents(stdin);
    stdin.setRawMode(true).on("keypress", this.press).on("end", this.close).on("error", this.close).resume();
    stdout.write(BRACKETED_PASTE.on);
    process.once("exit", this.close).once("SIGTERM", this.close);
  }

  /** Adds to the finished text. */
  print(text: string): void {
    if (this.isClosed) return void stdout.write(`${text}\n`);
    stdout.cork();
    const rows = this.erase();
    // The editor goes up as many rows before it draws.
    stdout.write(`${text}\n${"\n".repeat(rows)}`);
    this.draw(this.live);
    process.nextTick(() => stdout.uncork());
  }

  /** Replaces the live area, of which the end is shown if it is too tall. */
  show(live: string, prompt: string): void {
    Object.assign(this, { live, prompt });
    if (!this.isClosed) this.draw(live);
  }

  /** Returns whether anything had been typed. */
  clearInput(): boolean {
    const hadText = this.editor.line !== "";
    for (const name of ["e", "u"]) this.editor.write(null, { ctrl: true, name });
    return hadText;
  }

  readonly close = (): void => {
    if (this.isClosed) return;
    this.isClosed = true;
    this.erase();
    stdout.write(BRACKETED_PASTE.off);
    this.editor.close();
    stdin.off("keypress", this.press).setRawMode(false).pause();
    this.emit("close");
  };

  private readonly press = (text: string | undefined, key: Key): void => {
    if (key.name === "paste-start") this.pasted = "";
    else if (this.pasted === undefined) this.type(text, key);
    else if (key.name !== "paste-end") this.pasted += key.sequence;
    else {
      const pasted = this.pasted.replace(/\r\n?/g, "\n");
      this.pasted = undefined;
      this.type(this.folds.fold(pasted), {});
    }
  };

  private type(text: string | undefined, key: Key): void {
    const control = key.ctrl ? key.name : undefined;
    if (control === "c") return void this.emit("interrupt");
    // Suspending would freeze the gateway, which may run in this process.
    if (control === "z") return;
    this.emit("typed");
    if (control === "d" && !this.editor.line) this.close();
    else if (key.name !== "return" && key.name !== "enter") this.editor.write(text ?? "", key);
    else if (key.meta) this.editor.write(LINE_BREAK);
    else if (this.folds.unfold(this.editor.line).trim()) {
      // Or the live area would stay behind in the finished text.
      this.draw("");
      this.editor.write("\n");
    }
  }

  private draw(live: string): void {
    stdout.cork();
    this.editor.setPrompt(lastRows(live, stdout.rows - INPUT_ROWS) + this.prompt);
    this.editor.prompt(true);
    stdout.uncork();
  }

  /** Returns how many rows the cursor went up. */
  private erase(): number {
    const { rows } = this.editor.getCursorPos();
    moveCursor(stdout, 0, -rows);
    cursorTo(stdout, 0);
    clearScreenDown(stdout);
    return rows;
  }
}

/** What has scrolled off the top could not be redrawn. Each line of the result ends with a line break. */
function lastRows(text: string, rows: number): string {
  let shown = "";
  for (const line of text ? text.replaceAll("\t", "  ").split("\n").reverse() : []) {
    const needed = Math.ceil(stringWidth(line) / stdout.columns) || 1;
    if (needed > rows) {
      // A character is up to two columns wide.
      const chars = rows * Math.floor(stdout.columns / 2);
      return chars > 0 ? `${harmless(line).slice(-chars).toWellFormed()}\n${shown}` : shown;
    }
    shown = `${line}\n${shown}`;
    rows -= needed;
  }
  return shown;
}
