import conversations from "./001-conversations.sql";

/** A database's format version is the number of these that it has had. A released one is never edited. */
export const migrations: string[] = [conversations];
