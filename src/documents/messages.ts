import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("documents", {
  unknownEncoding:
    '"{encoding}" is not a known encoding. For other text, give read_file an encoding such as utf-16le, gbk, shift_jis or windows-1252.',
  notText:
    "{name} is not {encoding} text ({bytes} bytes). For other text, give read_file an encoding such as utf-16le, gbk, shift_jis or windows-1252.",
  notUtf8: "{name} is not UTF-8 text ({bytes} bytes).",
  pdfTooSlow: "{name} could not be read within {seconds} seconds.",
  badPdf: "{name} cannot be read as a PDF: {cause}",
  pdfWithoutText: "{name} is a PDF without text, perhaps a scan.",
});
