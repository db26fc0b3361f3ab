import { homedir } from "node:os";
import { basename, posix } from "node:path";
import type { SyntaxNode } from "unbash";
import type { Message } from "../../base/messages.ts";
import { say } from "./messages.ts";
import { nodesOf } from "./shell.ts";

/** Programs that run their arguments as a command. */
const WRAPPER = /^(sudo|doas|env|command|exec|nohup|nice|timeout|time|busybox|setsid|xargs)$/;
const SHELL = /^((ba|da|z|k|a)?sh|eval)$/;
const VITAL = /^(\/(bin|boot|dev|etc|home|lib|lib64|root|sbin|usr|var|Users|System)?|~|\$HOME|\$\{HOME\})$/;
const DISK = /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md|dm-|mapper\/)/;
const DEEPEST_NESTING = 4;

function isVital(path: string): boolean {
  const folder = posix.normalize(path).replace(/\/\*?$/, "") || "/";
  return VITAL.test(folder) || folder === homedir();
}

function damageOfProgram(program: string, args: string[]): Message | undefined {
  const recursive = args.some((arg) => /^(-[a-z]*r[a-z]*|--recursive)$/i.test(arg));
  if (/^(rm|chmod|chown)$/.test(program) && recursive && args.some(isVital)) return say.wrecks();
  if (/^(mkfs(\..+)?|mke2fs|wipefs|shred|blkdiscard)$/.test(program) && args.some((arg) => DISK.test(arg)))
    return say.erasesDisk();
  if (program === "dd" && args.some((arg) => arg.startsWith("of=") && DISK.test(arg.slice(3)))) return say.erasesDisk();
  if (program === "kill" && args.length > 1 && args.at(-1) === "-1") return say.killsAll();
  return undefined;
}

function damageOfNode(node: SyntaxNode, depth: number): Message | undefined {
  if (node.type === "Redirect" && node.operator.includes(">") && DISK.test(node.target?.value ?? ""))
    return say.erasesDisk();
  if (node.type === "Function") {
    const callsItself = (inner: SyntaxNode) => inner.type === "Command" && inner.name?.value === node.name.value;
    const forks = nodesOf(node).some(
      (inner) => inner.type === "Pipeline" && inner.commands.filter(callsItself).length > 1,
    );
    return forks ? say.forkBomb() : undefined;
  }
  if (node.type !== "Command" || !node.name) return undefined;
  const words = [node.name, ...node.args].map((word) => (word.type === "Word" ? word.value : word.text));
  // A wrapper's own options are not known, so each of its first words may be the program.
  const starts = WRAPPER.test(basename(node.name.value)) ? words.slice(0, 12) : words.slice(0, 1);
  for (const [index, word] of starts.entries()) {
    const [program, args] = [basename(word), words.slice(index + 1)];
    if (SHELL.test(program))
      return damageOf(args.slice(args.findIndex((arg) => !arg.startsWith("-"))).join(" "), depth + 1);
    const damage = damageOfProgram(program, args);
    if (damage) return damage;
  }
  return undefined;
}

/** What a command would wreck, if it is one of a few that nobody means to run. This catches slips; it is no boundary. */
export function damageOf(command: string, depth = 0): Message | undefined {
  if (depth > DEEPEST_NESTING) return undefined;
  return nodesOf(command)
    .map((node) => damageOfNode(node, depth))
    .find(Boolean);
}
