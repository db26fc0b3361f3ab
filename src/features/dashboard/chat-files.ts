import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { KEEP_MS } from "../../app/tidy.ts";
import { UserError } from "../../base/errors.ts";
import { writeWhole } from "../../base/files.ts";
import { safeName } from "../../gateway/attachments.ts";
import { say } from "./messages.ts";

export interface ChatFile {
  id: string;
  name: string;
  from: "owner" | "limpet";
  bytes: number;
  atMs: number;
}

/** The files sent either way in the dashboard's chat, kept as long as its messages. A chat app would keep them itself. */
export class ChatFiles {
  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** Returns its path. Saving with the same `key` again changes nothing. */
  save(from: ChatFile["from"], key: string, name: string, data: Buffer): string {
    for (const { id, atMs } of this.list()) if (atMs < Date.now() - KEEP_MS) rmSync(join(this.folder, id));
    const path = join(this.folder, `${from} ${key} ${safeName(name)}`);
    writeWhole(path, data);
    return path;
  }

  list(): ChatFile[] {
    return readdirSync(this.folder).map((id) => {
      const [from, , name = id] = id.split(" ");
      const { size, mtimeMs } = statSync(join(this.folder, id));
      return { id, name, from: from === "owner" ? from : "limpet", bytes: size, atMs: mtimeMs };
    });
  }

  async read(id: string): Promise<Uint8Array<ArrayBuffer>> {
    if (!readdirSync(this.folder).includes(id)) throw new UserError(say.fileGone());
    return new Uint8Array(await readFile(join(this.folder, id)));
  }
}
