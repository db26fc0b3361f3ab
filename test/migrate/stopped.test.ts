import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { requireHome, withPlan } from "../../src/features/migrate/migrate.ts";
import { openLimpet, skill, snapshot, writeTables, writeTree } from "./support.ts";

/** Called after each copy and before each rename, when the disk is as a kill would leave it. */
const disk = vi.hoisted(() => ({ look: () => {} }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const copyFileSync = (...args) => {
    fs.copyFileSync(...args);
    disk.look();
  };
  const renameSync = (...args) => {
    disk.look();
    fs.renameSync(...args);
  };
  return { ...fs, copyFileSync, renameSync };
});

function oldHome() {
  const root = writeTree({
    "config.yaml": "",
    "workspace/films/long.txt": "reel ".repeat(1000),
    "skills/tides/README.md": "First",
    "skills/tides/SKILL.md": skill("tides"),
  });
  const messages = [{ id: 1, session_id: "s", role: "user", content: "newt", timestamp: 9 }];
  writeTables(join(root, "state.db"), { sessions: [{ id: "s", source: "cli" }], messages });
  return root;
}

test("whatever an import was writing when it stopped, a second run makes it whole and leaves nothing behind", async () => {
  const [root, first, moments] = [oldHome(), openLimpet(), []];
  const filesOf = ({ settings }) =>
    Object.fromEntries(
      Object.entries(snapshot(settings.home.root)).filter(
        ([path, text]) => text !== false && /^(workspace|skills|copies)\//.test(path),
      ),
    );
  disk.look = () => moments.push(filesOf(first));
  await first.take("hermes", root);
  disk.look = () => {};
  const whole = filesOf(first);
  const halves = moments.map((files) => Object.entries(files).filter(([path]) => !(path in whole)));
  expect(
    halves
      .flat()
      .map(([path]) => path)
      .join(),
  ).toMatch(/copy\.db.*skills\/\.import.*files\/\.import/);

  for (const [index, files] of moments.entries()) {
    const next = openLimpet();
    const cut = halves[index].map(([path, text]) => [path, text.slice(0, 20)]);
    writeTree({ ...files, ...Object.fromEntries(cut) }, next.settings.home.root);
    expect((await next.take("hermes", root)).left).toEqual({});
    expect(filesOf(next)).toEqual(whole);
  }
});

test("a file that an earlier version left cut short is completed", async () => {
  const { take, read, settings } = openLimpet();
  writeTree({ "films/long.txt": "reel re" }, settings.home.files);
  expect((await take("hermes", oldHome())).left).toEqual({});
  expect(read("workspace/files/films/long.txt")).toBe("reel ".repeat(1000));
});

test("of two imports at once one is refused, and disturbs nothing", async () => {
  const [root, limpet] = [oldHome(), openLimpet()];
  const scratch = join(limpet.settings.home.root, "copies/import");
  await withPlan(limpet, requireHome("hermes", root), async () => {
    await expect(limpet.take("hermes", root)).rejects.toThrow("Another `limpet migrate` is running");
    expect(readdirSync(scratch)).toHaveLength(1);
  });
  expect(existsSync(scratch)).toBe(false);
  await limpet.take("hermes", root);
  expect(await limpet.find("newt")).toHaveLength(1);
});
