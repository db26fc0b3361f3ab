// Office and OpenDocument files are ZIP archives of XML parts.
import { posix } from "node:path";
import { type Unzipped, unzipSync, zipSync } from "fflate";
import { UserError } from "../base/errors.ts";
import { say } from "./messages.ts";
import { all, parseXml, type XmlNode } from "./xml.ts";

const MOST_UNPACKED_MB = 100;
const WITH_TEXT = /\.(xml|rels)$|^xl\/.*\.(bin|vml)$|^mimetype$/;

export interface Link {
  id: string;
  /** The last word of its type, such as "slide". */
  kind: string;
  /** A part's path, or an address. */
  target: string;
}

export class Archive {
  private readonly parts: Unzipped;
  /** OpenDocument's media type. */
  readonly kind: string;
  /** The path of an Office file's main part. */
  readonly main: string;

  constructor(data: Buffer) {
    let bytes = 0;
    this.parts = unzipSync(data, {
      // No part is unpacked past the size that it states.
      filter({ name, originalSize }) {
        if (!WITH_TEXT.test(name)) return false;
        bytes += originalSize;
        if (bytes > MOST_UNPACKED_MB * 2 ** 20)
          throw new UserError(say.unpacksTooLarge({ megabytes: MOST_UNPACKED_MB }));
        return true;
      },
    });
    if (all(this.xml("META-INF/manifest.xml"), "encryption-data").length > 0) throw new UserError(say.locked());
    this.kind = new TextDecoder().decode(this.parts.mimetype);
    this.main = this.links("").find(({ kind }) => kind === "officeDocument")?.target ?? "";
  }

  /** Empty if there is no such part. */
  xml(path = ""): XmlNode {
    return parseXml(new TextDecoder("utf-8", { fatal: true }).decode(this.parts[path]));
  }

  /** A part without which the file is damaged. */
  required(path: string): XmlNode {
    if (!this.parts[path]) throw new Error(`it lacks the part ${path}`);
    return this.xml(path);
  }

  /** What a part refers to. */
  links(path: string): Link[] {
    const { dir, base } = posix.parse(path);
    return all(this.xml(posix.join(dir, "_rels", `${base}.rels`)), "Relationship").map(
      ({ attributes: { Id = "", Type = "", Target = "", TargetMode } }) => ({
        id: Id,
        kind: posix.basename(Type),
        target: TargetMode === "External" ? Target : posix.resolve("/", dir, Target).slice(1),
      }),
    );
  }

  /** For a library that would unpack the file without a limit. */
  repacked(): Buffer {
    return Buffer.from(zipSync(this.parts, { level: 0 }).buffer);
  }
}
