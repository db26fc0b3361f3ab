import { sha256 } from "../../base/files.ts";

/** What is remembered is the content, so that what has since been changed or removed in Limpet does not come back. */
export const keyOf = (...content: unknown[]): string => `imported ${sha256(JSON.stringify(content)).slice(0, 24)}`;
