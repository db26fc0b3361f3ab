import { expect, onTestFinished, test } from "vitest";
import { hideEarlierSkills } from "../../src/features/migrate/earlier-skills.ts";
import { keyOf } from "../../src/features/migrate/keys.ts";
import { inspectFolder, installation } from "../../src/features/skills/install.ts";
import { GUEST, putSkill } from "../skills/support.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";
import { scratch } from "../support/system.ts";

test("skills that format 5 imported become private once, and those installed by hand stay", () => {
  const app = openTestApp(makeSettings());
  onTestFinished(app.close);
  const { skills, store } = app;
  for (const name of ["alarm-code", "patched", "by-hand"]) {
    const candidate = inspectFolder(skills, putSkill(scratch(), name));
    store.journey.apply({ ...installation(candidate), summary: `Installed the skill ${name}` });
    if (name !== "by-hand") store.state.set(keyOf(name, candidate.sha256), "");
  }
  putSkill(app.settings.home.ownSkills, "patched");
  const seenBy = (audience) =>
    ["alarm-code", "patched", "by-hand"].filter((name) => skills.loader.find(name, audience));

  hideEarlierSkills(app);
  expect([seenBy(GUEST.audience), seenBy("private").length]).toEqual([["by-hand"], 3]);
  const [, id] = /alarm-code private.*undo (\d+)/.exec(app.notices.join("\n"));
  store.journey.undo(Number(id));
  hideEarlierSkills(app);
  expect(seenBy(GUEST.audience)).toEqual(["alarm-code", "by-hand"]);
});
