import { randomUUID } from "node:crypto";
import { quote } from "../../base/text.ts";
import type { Launch } from "./launch.ts";

/**
 * What every back end starts, as `sh -c BOOT`. The script comes as the first line of standard input,
 * which keeps secrets out of process listings and spares the command a second round of quoting.
 */
export const BOOT = 'nl=$(printf "\\n."); nl=${nl%.}; IFS= read -r script && eval "script=$script" && eval "$script"';

/** Printed before the command's output. Without it, the failure was the back end's. */
const STARTED = "[limpet: started]";

/** Finds by their environment the processes that left the group, as `setsid` and `timeout` do. Twice, as they may fork. */
const killMarked = (mark: string): string => `for pass in 1 2; do
  for file in $(grep -ls LIMPET_COMMAND=${mark} /proc/[0-9]*/environ); do pid=\${file%/*}; kill -9 "\${pid##*/}"; done
done`;

const watcher = (killAll: string): string => `{ read -r _ <&3; ${killAll}; } >/dev/null 2>&1 4>&- &`;

/** Until the lifeline closes, it passes a `Keyboard`'s lines on to the command. An empty one ends the input. */
const relayingWatcher = (killAll: string, mark: string): string => `keys=\${TMPDIR:-/tmp}/.keys-${mark}
mkfifo -m 600 "$keys" || exit
{ trap '' PIPE
  while read -r line <&3; do if [ "$line" ]; then printf %b "$line"; else exec >/dev/null; fi; done
  ${killAll}
} >"$keys" 2>/dev/null 4>&- &
exec <"$keys"; rm "$keys"`;

/** `script` makes a terminal that has no size, and would write each line break as two characters. */
const inTerminal = (start: string): string =>
  `TERM=xterm SHELL=/bin/sh script -qfec ${quote(`stty cols 120 rows 40 -onlcr; exec ${start}`)} /dev/null`;

/**
 * Standard input stays open as a lifeline. It closes when the command is over or cancelled, when the connection
 * drops, and when Limpet dies by whatever signal; a watcher then kills all that the command started.
 * `cat` ends only when the last writer has, which collects the output of what was put in the background.
 */
const supervised = (
  start: string,
  mark: string,
  { keyboard, sparesDetached }: Launch,
): string => `exec 3<&0 4>&1 </dev/null
${(keyboard ? relayingWatcher : watcher)(`${killMarked(mark)}; kill -9 -$$`, mark)}
status=$({ { (LIMPET_COMMAND=${mark} ${start} 3<&- 4>&- 5>&-); echo $? >&5; } 2>/dev/null | cat >&4; } 5>&1)
${sparesDetached ? "kill -9 $!" : ""}
exit "\${status:-137}"`;

/** The line that `BOOT` reads. `prepare` is shell code that leads to the working folder. */
export function bootLine(launch: Launch, prepare: string): string {
  const { command, env, input, keyboard } = launch;
  // Bash reads ~/.bashrc when it sees a socket or an SSH login, and what that prints would spoil a file being read.
  const shell = `$(command -v bash >/dev/null && echo bash --norc || echo sh) -c ${quote(command)}`;
  const start = `${keyboard?.hasTerminal ? inTerminal(shell) : shell} 2>&1`;
  const script = [
    prepare,
    launch.prepare ?? "",
    ...Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}`),
    `printf %s ${quote(STARTED)}`,
    input ? start : supervised(start, randomUUID(), launch),
  ].join("\n");
  return `${quote(script).replaceAll("\n", `'"$nl"'`)}\n`;
}

/** Shell code that makes a folder and enters it. */
export const enter = (folder: string): string => `mkdir -p -- ${quote(folder)} && cd -- ${quote(folder)} || exit`;

/** Passes on what follows the start mark, and holds back what a login script or a failure printed before it. */
export class StartWatch {
  started = false;
  before: Buffer = Buffer.alloc(0);

  constructor(private readonly onOutput: Launch["onOutput"]) {}

  readonly add = (chunk: Buffer): void => {
    if (this.started) this.onOutput(chunk);
    else this.seekMark(Buffer.concat([this.before, chunk]));
  };

  private seekMark(seen: Buffer): void {
    const index = seen.indexOf(STARTED);
    this.started = index >= 0;
    if (this.started) this.onOutput(seen.subarray(index + STARTED.length));
    else this.before = seen.subarray(-1000);
  }
}
