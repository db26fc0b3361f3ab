import { realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { App } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { joined, type Message, type Text } from "../../base/messages.ts";
import { isBinary } from "../../store/journey-edits.ts";
import type { Audience } from "../../store/origin.ts";
import { variablesOf } from "../shell/rights.ts";
import type { Sandbox } from "../shell/sandbox.ts";
import { Copies } from "./copies.ts";
import { listFiles, readFile } from "./files.ts";
import { manifestText, type Place, type Skill, SkillLoader } from "./loader.ts";
import { bodyOf, MANIFEST } from "./manifest.ts";
import { say } from "./messages.ts";
import { isTampered } from "./pins.ts";
import { byMerit, Ratings, UNUSED, type Usage, weightOf } from "./ratings.ts";
import { hasTool, unmet } from "./requirements.ts";
import { search } from "./similarity.ts";
import { Versions } from "./versions.ts";

const FILES_NAMED = 40;

export interface SkillListing extends Place, Usage {
  description: string;
  /** Limpet wrote it, and no person has edited it. */
  learned: boolean;
  locked: boolean;
  /** What this machine lacks for it. */
  needs: Text[];
}

/** Such as `learned, locked, needs jq`. */
export const marksOf = ({ source, learned, locked, needs, rating }: SkillListing): Message =>
  joined(
    [
      say.source({ source: learned ? "learned" : source }),
      rating !== null && say.markRated({ rating: +rating.toFixed(1) }),
      locked && say.markLocked(),
      ...needs.map((need) => say.markNeeds({ need })),
    ],
    ", ",
  );

/** The skills of a home: listing, access and usage. */
export class Skills {
  readonly loader: SkillLoader;
  readonly versions: Versions;
  readonly copies: Copies;
  readonly ratings: Ratings;

  constructor(
    readonly app: App,
    private readonly sandbox: Sandbox,
  ) {
    this.loader = new SkillLoader(app.settings.home, app.log);
    this.ratings = new Ratings(app.store.db);
    this.versions = new Versions(app.store, app.settings.home, this.loader, app.outbox);
    this.copies = new Copies(app, this.loader, (name) => this.isLocked(name));
  }

  get toolNames(): string[] {
    return this.app.extensions.tools().map(({ name }) => name);
  }

  require(name: string, audience: Audience): Skill {
    const skill = this.loader.find(name, audience);
    if (skill) return skill;
    const like = this.search(name, audience).slice(0, 3);
    const hint = like.length > 0 && say.similar({ names: like.map((each) => each.name).join(", ") });
    throw new UserError(joined([say.noSuchSkill({ name }), hint], " "));
  }

  search(query: string, audience: Audience): Skill[] {
    const skills = this.loader.all(audience).filter((skill) => this.isListed(skill));
    const usage = this.ratings.byName();
    return search(this.ranked(skills), query, ({ name }) => weightOf(usage.get(name)));
  }

  /** Best first. */
  list(audience: Audience): SkillListing[] {
    this.versions.noticeEdits();
    const usageByName = this.ratings.byName();
    return this.ranked(this.loader.all(audience)).map((skill) => {
      const { name, description, source, folder, changedMs } = skill;
      const marks = { learned: this.versions.isLearned(skill), locked: this.isLocked(name), needs: this.needs(skill) };
      return { name, description, source, folder, changedMs, ...marks, ...(usageByName.get(name) ?? UNUSED) };
    });
  }

  /** By merit, and otherwise in the order given. */
  ranked<Named extends { name: string }>(skills: Named[]): Named[] {
    const usage = this.ratings.byName();
    return skills.toSorted((a, b) => byMerit(usage.get(a.name), usage.get(b.name)));
  }

  needs(skill: Skill): Text[] {
    return unmet(skill.requires, this.app.settings, this.toolNames);
  }

  isListed({ listed, fallbackFor }: Skill): boolean {
    return listed && !fallbackFor.some((tool) => hasTool(tool, this.toolNames));
  }

  /** The skill's instructions as a model should get them. */
  instructions(skill: Skill): string {
    const { settings } = this.app;
    const shownFolder = this.sandbox.shownPath(skill.folder);
    this.refuseTampered(skill);
    this.copies.catchUp(skill.name);
    const files = listFiles(skill.folder).filter((path) => path !== MANIFEST);
    const more = files.length > FILES_NAMED ? ", and more" : "";
    const needs = this.needs(skill);
    const withheld = skill.variables.filter((name) => !variablesOf(settings.config).includes(name));
    return [
      `Skill ${skill.name}: ${skill.description}`,
      needs.length > 0 && `[It may not work here, since it needs: ${needs.join(", ")}.]`,
      withheld.length > 0 &&
        `[Commands see ${withheld.join(", ")} only if the owner lists that in terminal.credentials or terminal.env.]`,
      bodyOf(manifestText(skill.folder)).replace(/\{baseDir\}|\$\{HERMES_SKILL_DIR\}/g, () => shownFolder),
      files.length > 0 && `[Its other files, in ${shownFolder}: ${files.slice(0, FILES_NAMED).join(", ")}${more}]`,
    ]
      .filter(Boolean)
      .join("\n\n");
  }

  /** One of the skill's files, as it is written. */
  file(skill: Skill, path: string): string {
    this.refuseTampered(skill);
    const files = listFiles(skill.folder);
    const inside = relative(realpathSync(skill.folder), resolve(realpathSync(skill.folder), path));
    if (inside === MANIFEST) return manifestText(skill.folder);
    if (!files.includes(inside))
      throw new UserError(`${skill.name} has no file "${path}". It has: ${files.slice(0, FILES_NAMED).join(", ")}.`);
    const content = readFile(join(skill.folder, inside));
    if (isBinary(content)) throw new UserError(`${inside} is not text.`);
    return content;
  }

  /** Its instructions, counted as a use by that session. */
  use(skill: Skill, sessionId: string): string {
    const instructions = this.instructions(skill);
    this.ratings.noteUse(skill.name, sessionId);
    return instructions;
  }

  isLocked(name: string): boolean {
    return this.app.store.state.get(`skills.locked.${name}`) !== undefined;
  }

  /** Changes to a locked skill wait for approval, and the curator leaves it alone. */
  setLocked(name: string, locked: boolean): void {
    this.app.store.state.set(`skills.locked.${this.require(name, "private").name}`, locked ? "yes" : undefined);
  }

  private refuseTampered(skill: Skill): void {
    if (!isTampered(this.app.settings.home, skill)) return;
    throw new UserError(say.tampered({ name: skill.name }));
  }
}
