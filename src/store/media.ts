import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256, writeWhole } from "../base/files.ts";
import type { Image } from "./transcript.ts";

/** Images that the log refers to. They lie where no tool can change them, so that requests repeat exactly. */
export class Media {
  constructor(private readonly folder: string) {}

  save(data: Buffer, mime: string): Image {
    const file = sha256(data).slice(0, 32);
    writeWhole(join(this.folder, file), data);
    return { file, mime };
  }

  readonly load = ({ file }: Image): Buffer => readFileSync(join(this.folder, file));
}
