// Pure checks: no command here is ever run.
import { homedir } from "node:os";
import fc from "fast-check";
import { expect, test } from "vitest";
import { damageOf } from "../../src/features/shell/destructive.ts";
import { entriesFor, isAllowed, usesBackground } from "../../src/features/shell/shell.ts";

const ALLOW = ["echo", "ls", "git status", "git push $", "date >> log"];

test.each([
  "echo hi",
  `echo "a; rm b" 'and $(more)'`,
  "ls *.txt | echo && git status -s || echo no; ls 2>&1 >/dev/null",
  "git  push",
  "date >> log",
])("%s is allowed", (command) => expect(isAllowed(command, ALLOW)).toBe(true));

test.each([
  "r''m -r scratch",
  "$(echo rm) -r scratch",
  "echo hi; rm -r scratch",
  "echo hi\nrm -r scratch",
  "echo hi | sh",
  "echo `rm -r scratch`",
  'echo "$(rm -r scratch)"',
  "echo <(rm -r scratch)",
  "echo $TOKEN",
  "echo $((a[0]))",
  "echo hi > file",
  "echo hi >&file",
  "echo hi &>/dev/null rm -r scratch",
  "ls <<END\n$(rm -r scratch)\nEND",
  "PATH=. ls",
  "PATH=.; ls",
  "ls() { echo; }; ls",
  "ls &",
  "echoes",
  "./ls",
  "git",
  "git -c core.pager=x status",
  "git push --force",
  "date",
  "echo 'unclosed",
  "",
])("%j needs a yes", (command) => expect(isAllowed(command, ALLOW)).toBe(false));

test("'always' covers each part with exactly its arguments", () => {
  const entries = entriesFor("rm -r 'my scratch' '*' && ls");
  expect(entries).toEqual(["rm -r 'my scratch' '*' $", "ls $"]);
  expect(isAllowed("ls; rm -r 'my scratch' '*'", entries)).toBe(true);
  expect(isAllowed("rm -r 'my scratch' '*' notes", entries)).toBe(false);
  expect(isAllowed("rm -r 'my scratch' *", entries)).toBe(false);
});

test.each(["r''m -r scratch", "$(echo rm) -r scratch", "A=1 ls", "ls > file", "for a in b; do ls; done"])(
  "'always' is not offered for %s",
  (command) => expect(entriesFor(command)).toBeUndefined(),
);

test("whatever 'always' is offered for, it covers, and it covers no longer command", () => {
  const piece = fc.constantFrom(..."ls|a|$|'|\"|\\| | | |;|&&|*|#|\n|=|~|{|}|2>&1".split("|"), "|");
  let offered = 0;
  const property = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
    const command = `ls ${pieces.join("")}`;
    const entries = entriesFor(command);
    if (!entries) return;
    offered++;
    expect(isAllowed(command, entries)).toBe(true);
    expect(isAllowed(command.replace("ls", "ls more"), entries)).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(offered).toBeGreaterThan(500);
});

test("only an unquoted & is a background command", () => {
  expect(["curl x?a=1&b=2", "echo $(a &)"].map(usesBackground)).toEqual([true, true]);
  expect(["curl 'x?a=1&b=2'", "a && b 2>&1", "a \\& b"].map(usesBackground)).toEqual([false, false, false]);
});

test.each([
  "rm -rf /",
  "rm -r -f /*",
  "rm --recursive --no-preserve-root //",
  "r''m -fR '/'",
  "cd a && sudo -u root /bin/rm -rf /usr/",
  "rm -rf ~",
  'rm -rf "$HOME"/*',
  `rm -rf ${homedir()}`,
  "echo $(rm -rf /etc/../)",
  "bash -c 'rm -rf /'",
  "chmod -R 777 /",
  "mkfs.ext4 /dev/sda1",
  "dd if=/dev/zero of=/dev/nvme0n1",
  "cat image > /dev/sda",
  "kill -9 -1",
  ":(){ :|:& };:",
])("%s is destructive", (command) => expect(String(damageOf(command))).toMatch(/^(wrecks|erases|kills|is a fork)/));

test.each([
  "rm -rf ./build /tmp/x ~/old",
  "rm -rf *",
  "rm -rf ''",
  "echo 'rm -rf /'",
  "grep -r rm /etc",
  "cat > notes <<'END'\nrm -rf /\nEND",
  "dd if=/dev/sda of=backup.img",
  "mkfs.ext4 disk.img",
  "kill -1 4242",
  "f() { ls | wc; }; f | f",
])("%j is not destructive", (command) => expect(damageOf(command)).toBeUndefined());

test("deep nesting is read without overflowing the stack, and is not allowed", () => {
  const command = `echo ${"$(echo ".repeat(10_000)}${")".repeat(10_000)}`;
  expect(damageOf(command)).toBeUndefined();
  expect(isAllowed(command, ALLOW)).toBe(false);
});
