import { mkdirSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { KEEP_MS } from "../../app/tidy.ts";
import { UserError } from "../../base/errors.ts";
import { writeWhole } from "../../base/files.ts";
import { fitName } from "../../gateway/attachments.ts";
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

  /** Returns its path. `atMs` is its place in the chat. Saving with the same `key` again replaces it. */
  save(from: ChatFile["from"], key: string, name: string, data: Buffer, atMs = Date.now()): string {
    for (const file of this.list()) if (file.atMs < Date.now() - KEEP_MS) rmSync(join(this.folder, file.id));
    // No shell reads this name, so it stays as it is, but for what no file may have or what would disguise it.
    const shown = fitName(name.replace(/[/\\\p{Cc}\p{Bidi_Control}]/gu, "_"));
    const path = join(this.folder, `${from} ${key} ${shown}`);
    writeWhole(path, data);
    utimesSync(path, new Date(), new Date(atMs));
    return path;
  }

  list(): ChatFile[] {
    return readdirSync(this.folder).map((id) => {
      const [from, , ...words] = id.split(" ");
      const { size, mtimeMs } = statSync(join(this.folder, id));
      return {
        id,
        name: words.join(" "),
        from: from === "owner" ? from : "limpet",
        bytes: size,
        atMs: Math.round(mtimeMs),
      };
    });
  }

  async read(id: string): Promise<Uint8Array<ArrayBuffer>> {
    if (!readdirSync(this.folder).includes(id)) throw new UserError(say.fileGone());
    return new Uint8Array(await readFile(join(this.folder, id)));
  }
}
