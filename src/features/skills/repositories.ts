// The skills that can be installed from the git repositories under `skills.repositories`.

import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { DAY_MS } from "../../base/duration.ts";
import { textOf, UserError } from "../../base/errors.ts";
import { sha256 } from "../../base/files.ts";
import type { Message } from "../../base/messages.ts";
import { printable } from "../../base/text.ts";
import { isRecent } from "../../base/time.ts";
import { inClone, withoutPassword } from "./git.ts";
import { manifestText } from "./loader.ts";
import { MANIFEST, nameOf, readManifest } from "./manifest.ts";
import { search } from "./similarity.ts";
import type { Skills } from "./skills.ts";

/** A person is waiting for the search. */
const TIMEOUT_MS = 30_000;
const DEEPEST_FOLDER = 5;
const SHOWN = 10;

interface Offer {
  name: string;
  description: string;
  tags: string[];
  /** As `inspect` takes it. */
  origin: string;
}

interface Offers {
  offers: Offer[];
  /** Why a repository could not be read. What it last held is still offered. */
  problems: Message[];
}

/** The best matches, leaving out what has been installed. */
export async function searchRepositories(skills: Skills, query: string, signal?: AbortSignal): Promise<Offers> {
  const { offers, problems } = await readRepositories(skills, signal);
  const matches = search(offers, query).filter(({ name }) => !skills.loader.folderOf(name, "installed"));
  return { offers: matches.slice(0, SHOWN), problems };
}

/** In the order of the settings. Each is read at most once a day. */
export async function readRepositories({ app }: Skills, signal?: AbortSignal): Promise<Offers> {
  const problems: Message[] = [];
  async function read(url: string): Promise<Offer[]> {
    const key = `skills.repository.${sha256(url)}`;
    const kept: { atMs: number; offers: Offer[] } = JSON.parse(app.store.state.get(key) ?? '{"atMs":0,"offers":[]}');
    if (isRecent(kept.atMs, DAY_MS)) return kept.offers;
    try {
      const limits = { signal, timeoutMs: TIMEOUT_MS };
      const offers = await inClone(url, limits, (clone) => offersIn(clone, [], withoutPassword(url)));
      app.store.state.set(key, JSON.stringify({ atMs: Date.now(), offers }));
      return offers;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof UserError)) throw error;
      problems.push(textOf(error));
      return kept.offers;
    }
  }
  return { offers: (await Promise.all(app.settings.config.skills.repositories.map(read))).flat(), problems };
}

async function offersIn(clone: string, path: string[], url: string): Promise<Offer[]> {
  const folder = join(clone, ...path);
  const entries = await readdir(folder, { withFileTypes: true });
  if (entries.some(({ name }) => name === MANIFEST))
    return offerOf(folder, path.length > 0 ? `${url}#${path.join("/")}` : url);
  const inner = entries.filter((entry) => entry.isDirectory() && ![".git", "node_modules"].includes(entry.name));
  const offers: Offer[] = [];
  for (const { name } of path.length < DEEPEST_FOLDER ? inner : [])
    offers.push(...(await offersIn(clone, [...path, name], url)));
  return offers;
}

/** None if it is broken, since it could not be installed. */
function offerOf(folder: string, origin: string): Offer[] {
  try {
    const text = manifestText(folder);
    const { description, tags } = readManifest(text);
    return [{ name: nameOf(text, basename(folder)), description: printable(description), tags, origin }];
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
