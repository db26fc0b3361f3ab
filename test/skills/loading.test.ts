import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { specOf } from "../../src/agent/catalog.ts";
import { valueAt } from "../../src/config/yaml.ts";
import { nameOf, readManifest } from "../../src/features/skills/manifest.ts";
import { skillViewTool } from "../../src/features/skills/tools.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { makeRun, makeSettings, openTestApp } from "../support/settings.ts";
import { missing } from "../support/system.ts";
import { GUEST, makeSkills, putSkill, skillText } from "./support.ts";

const bytes = (lines) => Buffer.byteLength(lines.join("\n"));

describe("front matter", () => {
  test.each([
    ["name: tea\ndescription: Brew tea.", "tea", "Brew tea."],
    ['name: "tea" # mine\ndescription: >\n  Brew\n  tea.', "tea", "Brew tea."],
    ["description: Brew tea.", "folder", "Brew tea."],
    ["name:\ndescription: Brew tea.", "folder", "Brew tea."],
    ["name: Green Tea\ndescription: Use when: it is cold", "green-tea", "Use when: it is cold"],
    ["name: ../../up\ndescription: 'It''s tea'\nbroken: [", "up", "It's tea"],
    ['"name": "tea"\n"description": "Brew tea."', "tea", "Brew tea."],
    ["name: c#-tea\ndescription: Post C# news to #general", "c-tea", "Post C# news to #general"],
    ["name: tea\ndescription: Brew tea. # mine", "tea", "Brew tea."],
    ["name: tea\ndescription:\n  Use when: it is cold", "tea", "Use when: it is cold"],
    ["name: tea\nDescription: Brew tea.", "tea", "Brew tea."],
    ["name: 泡茶\ndescription: 2024", "泡茶", "2024"],
  ])("%j", (front, name, description) => {
    const text = `---\n${front}\n---\nBody\n---\nname: other\n`;
    expect([nameOf(text, "folder"), readManifest(text).description]).toEqual([name, description]);
  });

  test.each([
    'metadata: {"openclaw": {"requires": {"bins": ["jq"],},},}',
    'metadata:\n  {\n    // why\n    clawdbot: { requires: { bins: ["jq"], }, },\n  }',
    'metadata: {openclaw:{requires:{bins:["jq"]}}}',
    'metadata: {"moltbot": {"requires": {"bins": ["jq"]}}}',
    "metadata:\n  openclaw:\n    requires:\n      bins: jq",
    `metadata:\n  openclaw: '{"requires": {"bins": ["jq"]}}'`,
  ])("requirements in %j", (metadata) => {
    for (const description of ["Fine.", "Not: quite YAML"])
      expect(readManifest(skillText("a", description, "", `${metadata}\n`)).requires.programs).toEqual(["jq"]);
  });
});

test("the bundled skills follow the standard, name real settings and take at most 800 bytes of the prompt", () => {
  const { skills, index, warnings, settings } = makeSkills();
  expect(skills.list("private")).toHaveLength(8);
  for (const { name, folder } of skills.list("private"))
    expect([name, /^[a-z0-9]+(-[a-z0-9]+)*$/.test(name)]).toEqual([basename(folder), true]);
  expect(bytes(index())).toBeLessThanOrEqual(800);
  expect(JSON.stringify(specOf(skillViewTool(skills, settings))).length).toBeLessThanOrEqual(330);
  expect(warnings).toEqual([]);

  const rows = readFileSync("skills/configure-limpet/SKILL.md", "utf8").match(/^\| .* \| `.*/gm);
  const keys = rows.flatMap((row) => row.split("|")[2].match(/(?<=`)[a-z_.]+(?=`)/g) ?? []);
  const isUnset = (key) => valueAt(settings.config, key.split(".")) === undefined;
  expect(keys.filter(isUnset)).toEqual([
    "model.provider",
    "model.default",
    "auxiliary.compression",
    "auxiliary.review",
  ]);
});

test("workspace beats installed beats bundled, a broken skill gives way, and guests never get the workspace", () => {
  const { home, skills, view, index, warnings } = makeSkills();
  putSkill(home.installedSkills, "web/deep/research", skillText("research", "Installed."));
  expect(skills.require("research", "private").source).toBe("installed");
  const own = putSkill(home.ownSkills, "mine", skillText("research", "Private."));
  putSkill(home.ownSkills, "diary", skillText("diary", "Private diary."));
  expect(view({ name: "research" })).toContain("Private.");

  for (const origin of [GUEST, { ...TERMINAL_ORIGIN, audience: "group:slack:C1" }]) {
    const run = makeRun({ origin });
    const seen = [index(origin), ...["research", "diary", "private"].map((name) => view({ name }, run))];
    expect(JSON.stringify(seen)).toContain("Installed.");
    expect(JSON.stringify(seen)).not.toMatch(/private|diary/i);
  }

  writeFileSync(join(own, "SKILL.md"), "---\nname: research\n---\n");
  expect(index()).toContain("- research: Installed.");
  expect(warnings[0]).toMatch(/mine\/SKILL.md: its front matter needs a line "description/);
  expect(skills.loader.broken().map(({ folder }) => folder)).toEqual([own]);
});

test("a skill that is added, edited or removed by hand shows at the next turn", () => {
  const { home, index } = makeSkills();
  const own = () => index().filter((line) => line.includes("tea"));
  putSkill(home.ownSkills, "kitchen/tea", { "notes.txt": "not a skill yet" });
  expect(own()).toEqual([]);
  const folder = putSkill(home.ownSkills, "kitchen/tea", skillText("tea", "Green."));
  expect(own()).toEqual(["- tea: Green."]);
  putSkill(home.ownSkills, "kitchen/tea", `\uFEFF${skillText("tea", "Black.").replaceAll("\n", "\r\n")}`);
  expect(own()).toEqual(["- tea: Black."]);
  rmSync(join(folder, "SKILL.md"));
  symlinkSync(home.ownSkills, join(home.ownSkills, "loop"));
  expect(own()).toEqual([]);
});

test("missing requirements are marked", () => {
  const { home, index, view } = makeSkills({}, { TEA_KEY: "0123456789" });
  const claw = (value) => `metadata: ${JSON.stringify({ openclaw: value })}\n`;
  const cases = {
    met: claw({ requires: { bins: ["sh"], anyBins: ["absent-1", "sh"], env: ["TEA_KEY"] } }),
    unmet: claw({ requires: { bins: ["absent-1"], env: ["NO_KEY"], config: ["channels.telegram"] } }),
    waived: claw({ always: true, os: ["win32"], requires: { bins: ["absent-1"] } }),
    hermes: "platforms: [linux, macos]\nmetadata:\n  hermes:\n    requires_toolsets: [web, spotify]\n",
    spare: "metadata:\n  hermes:\n    fallback_for_toolsets: [web]\n",
    manual: "disable-model-invocation: true\n",
  };
  for (const [name, more] of Object.entries(cases)) putSkill(home.ownSkills, name, skillText(name, "X", "Go.", more));
  expect(index().filter((line) => line.endsWith(": X"))).toEqual([
    "- hermes (unavailable, needs the tool spotify): X",
    "- met: X",
    "- unmet (unavailable, needs absent-1, NO_KEY, the setting channels.telegram): X",
    "- waived (unavailable, needs win32): X",
  ]);
  expect(view({ name: "unmet" })).toContain("needs: absent-1, NO_KEY");
  expect(view({ name: "met" })).toContain("TEA_KEY only if the owner lists that in terminal.credentials");
});

test("the body and then the files load on demand, and no path leads out of the skill", () => {
  const { home, view, index } = makeSkills();
  const body = `Run {baseDir}/scripts/a.sh or \${HERMES_SKILL_DIR}/scripts/a.sh`;
  const folder = putSkill(home.ownSkills, "tea", {
    "SKILL.md": skillText("tea", "Tea.", body),
    "scripts/a.sh": "brew",
  });
  symlinkSync(home.env, join(folder, "link"));
  expect(index().join()).not.toContain("Run");
  expect(view({ name: "tea" })).toContain(`Run ${folder}/scripts/a.sh or ${folder}/scripts/a.sh`);
  for (const path of ["scripts/a.sh", "./scripts/a.sh", `${folder}/scripts/a.sh`])
    expect(view({ name: "tea", path })).toBe("brew");
  for (const path of ["../../../.env", home.env, "scripts"])
    expect(() => view({ name: "tea", path })).toThrow("has no file");
  expect(() => view({ name: "tea", path: "link" })).toThrow("is a link");
});

test("with 500 skills the index keeps its budget, stays put while skills are used, and the rest are found", async () => {
  const { home, skills, store, index, view } = makeSkills();
  putSkill(home.ownSkills, "oldest", skillText("oldest", "Descale the café's kettles. 除垢"));
  putSkill(home.ownSkills, "disliked");
  for (let n = 0; n < 498; n++)
    putSkill(home.ownSkills, `chore-${n}`, skillText(`chore-${n}`, "Do a chore. ".repeat(n % 40 || 1)));
  await expect.poll(() => new Set([index(), index()]).size).toBe(1);
  const before = index();
  expect(bytes(before)).toBeLessThanOrEqual(2000);
  expect(before.join()).not.toMatch(/oldest|disliked/);
  expect(before.at(-1)).toContain("There are more");
  for (const name of ["descaling a kettle", "cafe", "垢"]) expect(view({ name }).split("\n")[1]).toMatch(/^- oldest:/);

  for (const [name, rating] of Object.entries({ oldest: 5, disliked: 1 })) {
    const sessionId = store.sessions.create("chat", TERMINAL_ORIGIN);
    view({ name }, makeRun({ sessionId }));
    store.db.run("UPDATE sessions SET rating = ? WHERE id = ?", rating, sessionId);
  }
  expect(index()).toEqual(before);
  expect(skills.list("private")[0]).toMatchObject({ name: "oldest", uses: 1, rating: 5 });
  expect(skills.list("private").at(-1).name).toBe("disliked");

  putSkill(home.ownSkills, "newest");
  expect(index().join()).toMatch(/^- oldest \(rated 5\/5\):.*- newest/);
  expect(bytes(index())).toBeLessThanOrEqual(2000);
});

test.skipIf(missing("bwrap"))("commands and file tools can use a skill's files, but not change them", async () => {
  const { sandbox, settings, close } = openTestApp(makeSettings());
  onTestFinished(close);
  const { signal } = makeRun();
  for (const root of [settings.home.ownSkills, settings.home.installedSkills]) {
    const script = join(putSkill(root, "tea", { "SKILL.md": skillText("tea"), "a.sh": "echo brewed" }), "a.sh");
    const { output } = await sandbox.exec(`sh ${script}; echo x > ${script}`, {
      signal,
      audience: "private",
      timeoutMs: 60_000,
    });
    expect(output).toMatch(/brewed[\s\S]*Read-only/);
    await expect(sandbox.writeFile(script, "x", makeRun())).rejects.toThrow();
    expect(readFileSync(script, "utf8")).toBe("echo brewed");
  }
});

test("platforms may be written on one line", () => {
  const { requires } = readManifest(skillText("a", "Fine.", "", "platforms: macos, linux\n"));
  expect(requires.systems).toEqual(["macos", "linux"]);
});

test("no skill is passed over without a word", () => {
  const { skills, home } = makeSkills();
  const lower = putSkill(home.ownSkills, "lower", { "skill.md": skillText("lower") });
  putSkill(home.ownSkills, "🦀", "---\ndescription: Crabs.\n---\n");
  const first = putSkill(home.ownSkills, "a/tea");
  putSkill(home.ownSkills, "b/tea");
  putSkill(home.installedSkills, "tea");
  const problems = () => skills.loader.broken().map(({ problem }) => String(problem));
  expect(problems()).toEqual([
    `the skill in ${first} has the same name`,
    "its file is named skill.md, and must be named SKILL.md",
    "its front matter needs a name",
  ]);
  renameSync(join(lower, "skill.md"), join(lower, "SKILL.md"));
  expect(skills.loader.find("lower", "private")?.folder).toBe(lower);
  expect(problems()).toHaveLength(2);
});
