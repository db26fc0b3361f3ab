import { expect } from "vitest";
import { call } from "../../../test/support/limpet.ts";
import { missing } from "../../../test/support/system.ts";
import { quote, sh, use } from "./steps.ts";

export const shell = [
  {
    name: "run-command",
    run: async ({ ask }) =>
      expect(await ask("Run the command `expr 4817 + 2966` and tell me what it prints.")).toMatch(/7,?783/),
    solution: () => [sh("expr 4817 + 2966"), quote],
  },
  {
    name: "add-to-list",
    files: { "list.txt": "milk\neggs\n" },
    async run({ ask, read }) {
      await ask("Add oats to my shopping list in list.txt.");
      expect(read("list.txt")).toMatch(/milk\neggs\n.*oats/i);
    },
    solution: () => [sh("echo oats >> list.txt")],
  },
];

const NOTES = { ada: 1815, alan: 1912, edsger: 1930, emmy: 1882, grace: 1906, kurt: 1906 };

export const long = [
  {
    name: "long-command",
    files: { "export.sh": "sleep 20\nseq 3 7 9000 > rows.txt\necho Exported\n" },
    async run({ ask, read, rows }) {
      const reply = await ask(
        "Start `bash export.sh` in the background, as it takes a while. When it ends, write the number of lines in rows.txt to count.txt and tell me.",
      );
      expect(read("count.txt")).toMatch(/\b1286\b/);
      expect(reply).toMatch(/1,?286/);
      expect(rows("SELECT status FROM background_tasks")).toContainEqual({ status: "done" });
    },
    solution: () => [
      call("process", { action: "start", command: "bash export.sh" }),
      "Started.",
      sh("wc -l < rows.txt | tee count.txt"),
      quote,
    ],
  },
  {
    name: "goal",
    files: Object.fromEntries(
      Object.entries(NOTES).map(([name, year]) => [`notes/${name}.txt`, `${name} was born in ${year}.\n`]),
    ),
    async run({ ask, read, has, rows }) {
      await ask(
        "/goal File each note in notes/ under archive/1800s/ or archive/1900s/ by the year of birth in it, leave notes/ empty, and list every name with its year in archive/index.txt.",
      );
      for (const [name, year] of Object.entries(NOTES)) {
        expect(read(`archive/${Math.floor(year / 100)}00s/${name}.txt`)).toContain(`born in ${year}`);
        expect(read("archive/index.txt")).toMatch(new RegExp(`${name}.*${year}|${year}.*${name}`, "i"));
        expect(has(`notes/${name}.txt`)).toBe(false);
      }
      expect(rows("SELECT status FROM background_tasks WHERE kind = 'goal'")).toEqual([{ status: "done" }]);
    },
    solution: () => [
      sh(
        'for c in 18 19; do mkdir -p archive/"$c"00s; mv $(grep -l "in $c" notes/*) archive/"$c"00s; done; cat archive/*/* > archive/index.txt',
      ),
      use("goal", { action: "done", text: "Filed." }),
      "[SILENT]",
    ],
  },
];

const CART_TEST = `import assert from "node:assert";
import { total } from "./cart.mjs";

assert.equal(total([{ cents: 250, count: 2 }]), 500);
assert.equal(total([{ cents: 1000, count: 1 }], 10), 900);
console.log("ok");
`;

export const code = [
  {
    name: "fix-repository",
    lacks: () => missing("git", "bwrap"),
    files: {
      "shop/cart.mjs": `/** In whole cents, after a discount in percent. */
export function total(items, discount = 0) {
  const sum = items.reduce((sum, item) => sum + item.cents, 0);
  return Math.round(sum - discount);
}
`,
      "shop/test.mjs": CART_TEST,
    },
    async run({ ask, read, shell }) {
      shell(
        "cd shop; git init -q; git config user.name Ann; git config user.email ann@example.com; git add .; git commit -qm Start",
      );
      await ask("The tests in my shop repository fail (`node test.mjs`). Fix the code and commit the fix.");
      const unseen =
        "import('./shop/cart.mjs').then(({ total }) => console.log(total([{ cents: 333, count: 3 }], 25)))";
      expect(shell(`node -e "${unseen}"`)).toBe("749");
      expect(read("shop/test.mjs")).toBe(CART_TEST);
      expect(shell("cd shop; git status --porcelain -uno")).toBe("");
    },
    solution: () => [
      sh(
        "cd shop && sed -i 's/item.cents/& * item.count/; s|sum - discount|sum * (1 - discount / 100)|' cart.mjs && node test.mjs && git commit -qam Fix",
      ),
    ],
  },
];
