import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Logger } from "pino";
import { may } from "../../access/policy.ts";
import { textOf, UserError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import type { Message } from "../../base/messages.ts";
import { type Home, skillFoldersOf } from "../../config/home.ts";
import type { Audience } from "../../store/origin.ts";
import { isManifest, MANIFEST, type Manifest, nameOf, readManifest, toName } from "./manifest.ts";
import { say } from "./messages.ts";

/** Of two skills with one name, the earlier source wins. */
const SOURCES = ["workspace", "installed", "bundled"] as const;
export type Source = (typeof SOURCES)[number];

const DEEPEST_CATEGORY = 3;
const LARGEST_MANIFEST_BYTES = 256_000;
/** File times move in ticks, so a second change this soon after a first may leave the same time. */
const CLOCK_TICK_MS = 20;

/** What is known of a skill before its front matter is parsed. */
export interface Place {
  name: string;
  source: Source;
  folder: string;
  changedMs: number;
}

export type Skill = Place & Manifest;
export type BrokenSkill = Place & { problem: Message };
type Slot = Place & { stamp: number; read?: Skill | BrokenSkill };

/** The skills on disk. Looking for changes costs a `stat` per category, and front matter is parsed on first use. */
export class SkillLoader {
  private slots = new Map<string, Slot[]>();
  /** The folders in which a skill may appear. */
  private watched?: Map<string, number>;
  private scans = 0;

  constructor(
    private readonly home: Home,
    private readonly log: Logger,
  ) {}

  /** Takes up skills that came or went, and edits to the named ones. Returns a number that grows when any did. */
  refresh(names: Iterable<string> = []): number {
    const isCurrent = (name: string): boolean =>
      (this.slots.get(name) ?? []).every(({ folder, stamp }) => stampOf(join(folder, MANIFEST)) === stamp);
    const isSame = this.watched && [...this.watched].every(([folder, stamp]) => stampOf(folder) === stamp);
    if (!isSame || ![...names].every(isCurrent)) this.scan();
    return this.scans;
  }

  /** The skill that wins this name, among those that the audience may see. */
  find(name: string, audience: Audience): Skill | undefined {
    this.refresh([toName(name)]);
    return this.peek(toName(name), audience);
  }

  /** As `find`, without looking for changes. */
  peek(name: string, audience: Audience): Skill | undefined {
    for (const slot of this.slots.get(name) ?? []) {
      const read = isVisible(slot, audience) ? this.read(slot) : undefined;
      if (read && !("problem" in read)) return read;
    }
    return undefined;
  }

  /** One for each name, as of the last refresh. */
  places(audience: Audience): Place[] {
    return [...this.slots.values()].flatMap((slots) => slots.find((slot) => isVisible(slot, audience)) ?? []);
  }

  all(audience: Audience): Skill[] {
    this.refresh(this.slots.keys());
    return [...this.slots.keys()].sort().flatMap((name) => this.peek(name, audience) ?? []);
  }

  broken(): BrokenSkill[] {
    this.refresh(this.slots.keys());
    return [...this.slots.values()].flatMap((slots) =>
      slots
        .map((slot) => this.read(slot))
        .flatMap((read, _, all) => {
          if ("problem" in read) return read;
          const winner = all.find((other) => other.source === read.source && !("problem" in other));
          return winner === read ? [] : { ...read, problem: say.sameName({ folder: winner?.folder ?? "" }) };
        }),
    );
  }

  /** Where a source keeps this name, even if that skill is broken or another source wins. */
  folderOf(name: string, source: Source): string | undefined {
    this.refresh([name]);
    return this.slots.get(name)?.find((slot) => slot.source === source)?.folder;
  }

  /** Each own skill, or the named one, with the installed or bundled skill that it hides. */
  copies(name?: string): [copy: Place, original: Place][] {
    this.refresh(name ? [name] : []);
    return (name ? [this.slots.get(name) ?? []] : [...this.slots.values()]).flatMap(([copy, ...hidden]) => {
      const original = hidden.find(({ source }) => source !== "workspace");
      return copy?.source === "workspace" && original ? [[copy, original]] : [];
    });
  }

  private read(slot: Slot): Skill | BrokenSkill {
    if (slot.read) return slot.read;
    const { name, source, folder, changedMs } = slot;
    try {
      if (!name) throw new UserError(say.noName());
      slot.read = { name, source, folder, changedMs, ...readManifest(manifestText(folder)) };
    } catch (error) {
      slot.read = { name, source, folder, changedMs, problem: textOf(error) };
      this.log.warn(String(skippedNotice(slot.read)));
    }
    return slot.read;
  }

  private scan(): void {
    const known = new Map([...this.slots.values()].flat().map((slot) => [slot.folder, slot]));
    const [slots, watched, seen] = [new Map<string, Slot[]>(), new Map<string, number>(), new Set<string>()];
    const visit = (source: Source, folder: string, depth: number): void => {
      const stamp = depth > 0 ? stampOf(join(folder, MANIFEST)) : 0;
      if (stamp === 0) watched.set(folder, onceSettled(stampOf(folder)));
      if (stamp === 0 && (depth === 0 || !miscasedIn(folder))) {
        if (depth <= DEEPEST_CATEGORY) for (const child of foldersIn(folder, seen)) visit(source, child, depth + 1);
        return;
      }
      const old = known.get(folder);
      const slot =
        old?.stamp === stamp
          ? old
          : { name: nameIn(folder), source, folder, changedMs: stamp, stamp: onceSettled(stamp) };
      slots.set(slot.name, [...(slots.get(slot.name) ?? []), slot]);
    };
    for (const source of SOURCES) visit(source, skillFoldersOf(this.home)[source], 0);
    [this.slots, this.watched] = [slots, watched];
    this.scans++;
  }
}

export const skippedNotice = ({ folder, problem }: BrokenSkill): Message =>
  say.skipped({ path: join(folder, MANIFEST), problem });

/** Own skills may hold private facts. */
const isVisible = ({ source }: Place, audience: Audience): boolean =>
  may.seePrivate(audience) || source !== "workspace";

export function manifestText(folder: string): string {
  const path = join(folder, MANIFEST);
  const miscased = !existsSync(path) && miscasedIn(folder);
  if (miscased) throw new UserError(say.miscased({ name: miscased }));
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > LARGEST_MANIFEST_BYTES)
    throw new UserError(say.largeManifest({ kilobytes: LARGEST_MANIFEST_BYTES / 1000 }));
  return readText(path) ?? "";
}

/** A name such as `skill.md`, which macOS would accept and Linux would not. */
export function miscasedIn(folder: string): string | undefined {
  try {
    return readdirSync(folder).find(isManifest);
  } catch {
    return undefined;
  }
}

function nameIn(folder: string): string {
  try {
    return nameOf(manifestText(folder), basename(folder));
  } catch {
    // Parsing it fails in the same way, and reports the cause.
    return toName(basename(folder));
  }
}

/** When the file last changed, which unlike its modification time rsync cannot set back. 0 if it is out of reach. */
function stampOf(path: string): number {
  try {
    return statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  } catch {
    return 0;
  }
}

/** NaN equals nothing, so a file that has only just changed is read again next time. */
const onceSettled = (stamp: number): number => (Math.abs(Date.now() - stamp) < CLOCK_TICK_MS ? Number.NaN : stamp);

/** Follows links, but enters no folder twice. */
function foldersIn(folder: string, seen: Set<string>): string[] {
  try {
    const real = realpathSync(folder);
    if (seen.has(real)) return [];
    seen.add(real);
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isFile() && !/^(\.|node_modules$)/.test(entry.name))
      .map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}
