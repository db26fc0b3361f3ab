import { existsSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { textOf } from "../../base/errors.ts";
import { writeWhole } from "../../base/files.ts";
import type { Message } from "../../base/messages.ts";
import type { Home } from "../../config/home.ts";
import { safeName } from "../../gateway/attachments.ts";
import { say } from "../messages.ts";

/**
 * Saves a file that was sent to the terminal, and says where. Never in the current folder, where a name of the
 * model's choosing could be one that other programs load, and never over another file.
 */
export function saveReceived(home: Home, file: { name: string; base64: string }): Message {
  const data = Buffer.from(file.base64, "base64");
  const { name, ext } = parse(safeName(file.name));
  try {
    for (let copy = 1; ; copy++) {
      const path = join(home.root, "received", `${name}${copy > 1 ? `-${copy}` : ""}${ext}`);
      if (!existsSync(path)) writeWhole(path, data, 0o600);
      else if (!readFileSync(path).equals(data)) continue;
      return say.fileSaved({ path });
    }
  } catch (error) {
    return say.fileNotSaved({ name, ext, error: textOf(error) });
  }
}
