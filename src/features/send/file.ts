import { basename } from "node:path";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../config/settings.ts";
import { imageType } from "../../documents/documents.ts";
import type { FileToSend } from "../../store/outbox.ts";
import { say } from "./messages.ts";

export function fileToSend(path: string, data: Buffer, { secrets }: Settings): FileToSend {
  const text = data.toString("utf8");
  if (secrets.mask(text) !== text) throw new UserError(say.holdsSecret({ path }));
  return { name: basename(path), kind: imageType(data) ? "image" : "file", data };
}
