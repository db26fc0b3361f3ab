import { type Span, textOf } from "./spans.ts";

let graphemes: Intl.Segmenter | undefined;

/** The largest number from `low` to `high` that passes, or `low`. */
function largest(low: number, high: number, passes: (value: number) => boolean): number {
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Cuts spans into pieces that fit, none of more than `maxChars`: between blocks, else lines, words or graphemes. */
export function split(spans: Span[], maxChars: number, fits: (piece: Span[]) => boolean): Span[][] {
  const text = textOf(spans);
  let offset = 0;
  const placed = spans.map((span) => {
    offset += span.text.length;
    return { span, start: offset - span.text.length };
  });
  const borders = placed.filter(({ span }) => span.border).map(({ start }) => start);
  const indexAt = (at: number) => largest(0, placed.length - 1, (index) => (placed[index]?.start ?? 0) <= at);

  function slice(from: number, to: number): Span[] {
    const end = from + text.slice(from, to).trimEnd().length;
    if (end === from) return [];
    return placed
      .slice(indexAt(from), indexAt(end - 1) + 1)
      .map(({ span, start }) => ({ ...span, text: span.text.slice(Math.max(0, from - start), end - start) }));
  }

  const fitsBetween = (from: number, to: number) => to - from <= maxChars && fits(slice(from, to));

  /** The best place to cut at or before `most`. */
  function cutBefore(from: number, most: number): number {
    const half = (from + most) / 2;
    const index = borders.findLastIndex((border) => border <= most);
    const border = borders[index] ?? 0;
    // A block that must be cut anyway may as well start in this piece.
    if (border > half || (border > from && fitsBetween(border, borders[index + 1] ?? text.length))) return border;
    const window = text.slice(from, most + 2);
    const gap = ["\n", " "].map((space) => window.lastIndexOf(space, most - from) + 1).find((at) => from + at > half);
    const wanted = Math.min(gap ?? most - from, most - from);
    graphemes ??= new Intl.Segmenter();
    const whole = graphemes.segment(window).containing(wanted)?.index;
    // Only a grapheme that is longer than a message is cut, and then between code points.
    return from + (whole || ((window.codePointAt(wanted - 1) ?? 0) > 0xffff && wanted > 1 ? wanted - 1 : wanted));
  }

  function endOfPiece(from: number): number {
    let most = Math.min(text.length, from + maxChars);
    if (most === text.length && fitsBetween(from, most)) return most;
    for (;;) {
      if (!fitsBetween(from, most)) most = largest(from + 1, most - 1, (to) => fitsBetween(from, to));
      const cut = cutBefore(from, most);
      // Less text can take more room: half of a bare URL is written as a label and the whole URL.
      if (cut === from + 1 || fitsBetween(from, cut)) return cut;
      most = cut - 1;
    }
  }

  const pieces: Span[][] = [];
  for (let from = 0; from < text.length; ) {
    while (text[from] === "\n") from++;
    const to = endOfPiece(from);
    pieces.push(slice(from, to));
    from = to;
  }
  return pieces.filter((piece) => piece.length > 0);
}
