import { escapeHtml, utf8Length } from "../markdown/index.ts";
import { markerRenderer } from "../markdown/markers.ts";

// A section block, which a message with buttons needs, holds 3,000 characters. The limit on `text` is 4,000, and
// has been documented in bytes.
const MAX_CHARS = 3000;
const MAX_BYTES = 4000;

export const renderMrkdwn = markerRenderer(
  {
    limit: MAX_CHARS,
    measure: (text) => Math.max(text.length, (utf8Length(text) * MAX_CHARS) / MAX_BYTES),
    escapePlain: escapeHtml,
    link: (inner, url, bare) => (bare ? `<${escapeHtml(url)}>` : `<${escapeHtml(url)}|${inner}>`),
  },
  escapeHtml,
);
