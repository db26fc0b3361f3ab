// How long to wait before another try.

/** A wait that doubles with each earlier failure in a row. */
export const backoffMs = (failures: number, firstMs: number, longestMs: number): number =>
  Math.min(firstMs * 2 ** failures, longestMs);

/** Reads a `Retry-After` header, which holds seconds or a date. */
export function retryAfterMs(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const seconds = Number(header);
  const waitMs = Number.isNaN(seconds) ? Date.parse(header) - Date.now() : Math.ceil(seconds * 1000);
  return waitMs > 0 && Number.isFinite(waitMs) ? waitMs : undefined;
}
