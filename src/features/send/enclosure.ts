import { basename } from "node:path";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../config/settings.ts";
import { imageType } from "../../documents/documents.ts";
import type { Enclosure } from "../../store/outbox.ts";
import { say } from "./messages.ts";

export function enclosureOf(path: string, data: Buffer, { secrets }: Settings): Enclosure {
  const text = data.toString("utf8");
  if (secrets.mask(text) !== text) throw new UserError(say.holdsSecret({ path }));
  return { name: basename(path), kind: imageType(data) ? "image" : "file", data };
}
