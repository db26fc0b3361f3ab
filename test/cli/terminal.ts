import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { environmentOf, PROGRAM } from "../support/limpet.ts";
import { scratch } from "../support/system.ts";

/** Runs the built program in a real terminal: a tmux server of its own, which ends with the test. */
export function openTerminal(home, args = [], { env = {}, columns = 100, rows = 30 } = {}) {
  const folder = scratch();
  const options = { env: environmentOf(home, { LANG: "C.UTF-8", ...env }), encoding: "utf8" };
  const tmux = (words, input?) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", join(folder, "tmux"), ...words], { ...options, input });
  // The shell outlives the program, to tell how it ended and in what state it left the terminal.
  const script =
    'trap : INT; until [ -e "$0/go" ]; do sleep 0.02; done; "$@"; echo "[exit $?]"; stty -a > "$0/stty"; cat';
  const size = ["-x", String(columns), "-y", String(rows)];
  tmux(["new-session", "-d", ...size, "sh", "-c", script, folder, process.execPath, PROGRAM, ...args]);
  tmux(["pipe-pane", `touch ${folder}/go; cat > ${folder}/raw`]);
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "");

  let isClosed = false;
  const terminal = {
    close() {
      isClosed = true;
      tmux(["kill-server"]);
    },
    /** All that a person could scroll through. */
    text: () => tmux(["capture-pane", "-p", "-J", "-S", "-"]).replace(/ +$/gm, "").trimEnd(),
    /** Every byte that the program wrote. */
    raw: () => read("raw"),
    stty: () => read("stty"),
    sees: (expected) => expect.poll(terminal.text, { interval: 100 }).toMatch(expected),
    /** Keys by tmux's names, such as `C-c` and `Up`. */
    press: (...keys) => tmux(["send-keys", ...keys]),
    type: (text) => tmux(["send-keys", "-l", "--", text]),
    enter(text = "") {
      if (text) terminal.type(text);
      terminal.press("Enter");
    },
    paste(text) {
      tmux(["load-buffer", "-"], text);
      tmux(["paste-buffer", "-p"]);
    },
    /** Waits for the chat to take a message. */
    ready: () => terminal.sees(/\n\n>$/),
    /** Waits until `question` is the open one. */
    asks: (question) =>
      expect.poll(() => terminal.text().split("◆").at(-1), { interval: 100 }).toMatch(openQuestion(question)),
    async answer(question, text = "") {
      await terminal.asks(question);
      terminal.enter(text);
    },
    /** Keeps the language and the time zone that setup offers. */
    async keepLocale() {
      await terminal.answer("Language");
      await terminal.answer("Which time zone");
    },
    /** Moves down a list to the choice that starts with `label`. */
    async pick(question, label) {
      await terminal.asks(question);
      const chosen = () =>
        terminal
          .text()
          .split("◆")
          .at(-1)
          .match(/● (.*)/)?.[1] ?? "";
      for (let now = chosen(); !now.startsWith(label); now = chosen()) {
        terminal.press("Down");
        await expect.poll(() => chosen() || now).not.toBe(now);
      }
      terminal.press("Enter");
    },
  };
  onTestFinished(({ task }) => {
    if (isClosed) return;
    if (task.result?.state === "fail") console.error(terminal.text());
    terminal.close();
  });
  return terminal;
}

const openQuestion = (question) => new RegExp(`^  [^\\n]*${question}[^◇]*└$`);
