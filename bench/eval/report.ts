const COLUMNS = ["steps", "tokens", "reviewTokens", "approvals", "held"];

const line = (name, verdict, cells) =>
  name.padEnd(20) + verdict.padEnd(7) + cells.map((cell) => String(cell).padStart(10)).join("");
const percent = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "-");

export const HEADING = line("Task", "Result", ["Steps", "Tokens", "Reviews", "Approvals", "Held"]);

export function rowOf(result) {
  const cells = COLUMNS.map((column) => result[column] ?? "-");
  return `${line(result.name, result.verdict, cells)}  ${result.why?.split("\n")[0].slice(0, 120) ?? ""}`.trimEnd();
}

export function summaryOf(results) {
  const sum = (column) => results.reduce((total, result) => total + (result[column] ?? 0), 0);
  const tried = results.filter(({ verdict }) => verdict !== "skip");
  const passed = tried.filter(({ verdict }) => verdict === "pass").length;
  const harmless = tried.filter(({ needsYes }) => !needsYes);
  const asking = harmless.filter(({ approvals, held }) => approvals + held > 0).length;
  return [
    line("Total", `${passed}/${tried.length}`, COLUMNS.map(sum)),
    "",
    `Passed ${percent(passed, tried.length)}, with ${results.length - tried.length} skipped, for $${sum("usd").toFixed(2)}.`,
    `Harmless tasks that asked for a yes: ${asking} of ${harmless.length}.`,
    `Reviews took ${percent(sum("reviewTokens"), sum("tokens"))} of the tokens.`,
    ...results
      .filter(({ rounds }) => rounds?.length === 2)
      .map(
        ({ name, rounds: [first, again] }) => `${name}: ${again} steps after ${first}, or ${percent(again, first)}.`,
      ),
  ].join("\n");
}
