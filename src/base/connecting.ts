// What holds for each connection that Limpet opens itself.

export const CONNECT_MS = 10_000;
/** A router forgets a connection that is silent for long, as while a model thinks. */
export const PROBE_AFTER_MS = 60_000;
