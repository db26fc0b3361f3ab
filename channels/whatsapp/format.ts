import { plainDialect, utf16Length } from "../markdown/index.ts";
import { defuseMarkers, markerRenderer } from "../markdown/markers.ts";

export const renderMarkers = markerRenderer({
  limit: 4096,
  measure: utf16Length,
  link: plainDialect.link,
  // Formatting cannot be turned off.
  escapePlain: defuseMarkers,
});
