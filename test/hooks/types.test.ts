import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("the types that hooks' authors get need no other file", () => {
  const types = readFileSync("dist/hooks.d.ts", "utf8");
  expect(types).toContain("export type Hook<");
  expect(types).not.toMatch(/^import /m);
});
