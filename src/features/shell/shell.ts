import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";

/** Ends an entry of `terminal.allow` that covers no further arguments. */
const END = "$";

/** Syntax that runs nothing but the commands written in it, with the arguments written there. */
const PLAIN = new Set<SyntaxNode["type"]>([
  "Script",
  "Statement",
  "AndOr",
  "Pipeline",
  "Command",
  "Word",
  "Literal",
  "SingleQuoted",
  "DoubleQuoted",
  "Glob",
  "FileDescriptor",
]);

/** Every node, those inside substitutions too. */
export function nodesOf(source: string | SyntaxNode): SyntaxNode[] {
  const nodes = [typeof source === "string" ? parse(source) : source];
  for (const node of nodes) forEachChild(node, (child) => void nodes.push(child));
  return nodes;
}

const touchesNoFile = (redirect: Redirection): boolean =>
  redirect.type === "Redirect" &&
  (redirect.operator === ">&" ? /^[12]$/ : /^\/dev\/null$/).test(redirect.target?.text ?? "") &&
  // To a shell other than bash, `&>` ends the command, and what follows is another.
  !redirect.operator.startsWith("&");

function isPlain(node: SyntaxNode): boolean {
  if (node.type === "Script") return !node.errors?.length;
  if (node.type === "Statement") return !node.background;
  if (node.type === "Command") return /^[\w./+~-]+$/.test(node.name?.text ?? "");
  if (node.type === "Redirect") return touchesNoFile(node);
  return PLAIN.has(node.type);
}

const spelling = ({ name, args }: Command): string[] => [name?.text ?? "", ...args.map(({ text }) => text)];

/** The words of each command as written, or undefined if the source does anything besides running them. */
function plainParts(source: string): string[][] | undefined {
  const nodes = nodesOf(source);
  const parts = nodes.filter((node) => node.type === "Command").map(spelling);
  return parts.length > 0 && nodes.every(isPlain) ? parts : undefined;
}

function covers(entry: string, words: string[]): boolean {
  const [allowed, ...others] = plainParts(entry) ?? [];
  if (!allowed || others.length > 0) return false;
  const exact = allowed.at(-1) === END;
  const start = exact ? allowed.slice(0, -1) : allowed;
  return (!exact || start.length === words.length) && start.every((word, index) => word === words[index]);
}

/** Whether the command is itself an entry, or every part of it starts with the words of one. */
export const isAllowed = (command: string, entries: string[]): boolean =>
  entries.some((entry) => entry.trim() === command.trim()) ||
  (plainParts(command)?.every((words) => entries.some((entry) => covers(entry, words))) ?? false);

/** The entries that would allow this command and nothing more, if the parser can show what it does. */
export function entriesFor(command: string): string[] | undefined {
  // In the settings, `${NAME}` would be read as a reference.
  if (command.includes("${")) return undefined;
  const entries = plainParts(command)?.map((words) => [...words, END].join(" "));
  // Not every word reads the same with another after it: a final backslash does not.
  return entries && isAllowed(command, entries) ? entries : undefined;
}

export const usesBackground = (command: string): boolean =>
  nodesOf(command).some((node) => node.type === "Statement" && node.background);
