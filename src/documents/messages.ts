import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("documents", {
  unknownEncoding:
    '"{encoding}" is not a known encoding. For other text, give read_file an encoding such as utf-16le, gbk, shift_jis or windows-1252.',
  notText:
    "{name} is not {encoding} text ({bytes} bytes). For other text, give read_file an encoding such as utf-16le, gbk, shift_jis or windows-1252.",
  notUtf8: "{name} is not UTF-8 text ({bytes} bytes).",
  tooSlow: "{name} could not be read within {seconds} seconds.",
  unreadable: "{name} cannot be read: {cause}",
  locked: "It is locked with a password. Save a copy without one.",
  damaged: "It is damaged or incomplete ({detail}).",
  unpacksTooLarge: "Its text and tables take more than {megabytes} MB when unpacked.",
  archive: "It is a ZIP archive, and no document of a known kind. Unpack it first.",
  oldFormat: "It is in an older Office format, such as doc, ppt or msg. Save it as docx, pptx, eml or PDF.",
});
