// A file that a secret cannot be cut out of is encrypted with the secrets that it holds. It lies at
// sealed/SALT/PATH, and sealed/SALT.json has the rest of what opens it, so it also opens from a later backup.
import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { codeOf } from "../base/errors.ts";
import { writeWhole } from "../base/files.ts";
import type { Home } from "../config/home.ts";
import type { Secrets } from "../config/secrets.ts";
import { isInside } from "./backup-layout.ts";
import { filesOf } from "./backup-text.ts";

const CIPHER = "aes-256-gcm";
/** Whoever has the backup can try passwords against it, so each try takes 64 MB. Stored files depend on these. */
const SCRYPT = { N: 1 << 16, r: 8, p: 2, maxmem: 128 << 20 };
const INDEX = /^sealed\/([\da-f]{32})\.json$/;

const indexSchema = z.object({
  secrets: z.array(z.object({ name: z.string(), spelling: z.int() })),
  files: z.array(z.object({ path: z.string().refine(isInside), iv: z.hex(), tag: z.hex() })),
});
type Index = z.output<typeof indexSchema>;

const spellingsOf = ({ known }: Secrets, name: string): string[] =>
  known.filter((secret) => secret.name === name).map(({ value }) => value);

/** A secret that is missing or has changed gives another key. */
function keyOf(index: Index, secrets: Secrets, salt: string): Buffer {
  const values = index.secrets.map(({ name, spelling }) => spellingsOf(secrets, name)[spelling]);
  return scryptSync(JSON.stringify(values), salt, 32, SCRYPT);
}

/** With its mode and times. `from` goes only once all of it has passed. */
async function moveThrough(cipher: Duplex, from: string, to: string): Promise<void> {
  const { mode, atime, mtime } = fs.statSync(from);
  const part = join(dirname(from), randomBytes(16).toString("hex"));
  try {
    await pipeline(fs.createReadStream(from), cipher, fs.createWriteStream(part, { mode }));
    fs.utimesSync(part, atime, mtime);
    fs.mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    fs.renameSync(part, to);
    fs.rmSync(from);
  } finally {
    fs.rmSync(part, { force: true });
  }
}

/** `held` has the values found in each file. Files with the same ones share a key. Returns how many files it adds. */
export async function sealFiles(stage: Home, held: Map<string, string[]>, secrets: Secrets): Promise<number> {
  const groups = new Map<string, { index: Index; salt: string; key: Buffer }>();
  for (const [path, values] of held) {
    const found = secrets.known
      .filter(({ value }) => values.includes(value))
      .map(({ name, value }) => ({ name, spelling: spellingsOf(secrets, name).indexOf(value) }));
    const [index, salt] = [{ secrets: found, files: [] }, randomBytes(16).toString("hex")];
    const group = groups.get(JSON.stringify(found)) ?? { index, salt, key: keyOf(index, secrets, salt) };
    groups.set(JSON.stringify(found), group);
    const iv = randomBytes(12);
    const cipher = createCipheriv(CIPHER, group.key, iv);
    await moveThrough(cipher, join(stage.root, path), join(stage.root, "sealed", group.salt, path));
    group.index.files.push({ path, iv: iv.toString("hex"), tag: cipher.getAuthTag().toString("hex") });
  }
  for (const { index, salt } of groups.values())
    writeWhole(join(stage.root, "sealed", `${salt}.json`), JSON.stringify(index));
  return groups.size;
}

/** Returns the files that stay sealed, each with the names of its secrets. */
export async function openSealed(stage: Home, secrets: Secrets): Promise<string[]> {
  const left: string[] = [];
  const root = join(stage.root, "sealed");
  const salts = filesOf(stage).flatMap((path) => INDEX.exec(path)?.[1] ?? []);
  for (const salt of salts) {
    const folder = join(root, salt);
    const index = indexSchema.parse(JSON.parse(fs.readFileSync(`${folder}.json`, "utf8")));
    const key = keyOf(index, secrets, salt);
    const waiting = () => index.files.filter(({ path }) => fs.existsSync(join(folder, path)));
    for (const { path, iv, tag } of waiting()) {
      // One that waited in the home since an earlier restore must not replace a newer file.
      if (fs.existsSync(join(stage.root, path))) continue;
      const cipher = createDecipheriv(CIPHER, key, Buffer.from(iv, "hex")).setAuthTag(Buffer.from(tag, "hex"));
      await moveThrough(cipher, join(folder, path), join(stage.root, path)).catch((error) => {
        if (codeOf(error) === "ENOSPC") throw error;
      });
    }
    const names = [...new Set(index.secrets.map(({ name }) => name))].join(", ");
    left.push(...waiting().map(({ path }) => `sealed/${salt}/${path} (${names})`));
    if (waiting().length === 0)
      for (const path of [folder, `${folder}.json`]) fs.rmSync(path, { recursive: true, force: true });
  }
  if (salts.length > 0 && fs.readdirSync(root).length === 0) fs.rmdirSync(root);
  return left;
}
