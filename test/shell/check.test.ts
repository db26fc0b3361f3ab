import { expect, test } from "vitest";
import { checkSettings } from "../../src/features/shell/check.ts";
import { makeSettings } from "../support/settings.ts";

test("mounts and variables that cannot work are named", () => {
  const terminal = { mounts: ["/no/such/folder"], env: ["UNSET_NAME", "SHORT_TOKEN", "LONG_TOKEN"] };
  const settings = makeSettings({ terminal }, { SHORT_TOKEN: "abc", LONG_TOKEN: "abcdef0123456789" });
  expect(checkSettings(settings, true).map(({ text }) => String(text))).toEqual([
    expect.stringContaining("/no/such/folder, which does not exist"),
    expect.stringContaining("no effect on a remote back end"),
    expect.stringContaining("UNSET_NAME, which is not set"),
    expect.stringContaining("SHORT_TOKEN, which is too short"),
  ]);
});
