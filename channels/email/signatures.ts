import { sha256 } from "../../src/base/files.ts";
import type { Host } from "../contract.ts";
import { recentIds } from "../recent.ts";
import { SIGNATURE } from "./body.ts";
import type { Letter } from "./parse.ts";
import { isOwn } from "./threads.ts";

const REMEMBERED_SIGNATURES = 50;

function split(author: string, text: string): { above: string; digest?: string } {
  const at = text.indexOf(`\n${SIGNATURE}\n`);
  if (at < 0) return { above: text };
  return { above: text.slice(0, at).trimEnd(), digest: sha256(author + text.slice(at)).slice(0, 16) };
}

/** People also write below a signature's line, so only what they have sent there before is known to be one. */
export function storedSignatures(state: Host["state"]) {
  const seen = recentIds(state, "signatures", REMEMBERED_SIGNATURES);
  return {
    /** An answer to the assistant loses it, since a yes or a no counts only when it stands alone. */
    textOf(author: string, { text, references }: Letter): string {
      const { above, digest } = split(author, text);
      return digest && isOwn(references.at(-1) ?? "") && seen.all().includes(digest) ? above : text;
    },
    note(author: string, { text }: Letter): void {
      const { digest } = split(author, text);
      if (digest) seen.add(digest);
    },
  };
}
