import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("whatsappweb", {
  setupWarning:
    "Warning: this is unofficial, and WhatsApp can ban a number that uses it. A spare number keeps yours out of it.",
  setupInstall:
    "It needs `limpet install whatsappweb`, which adds the Baileys library. A part of that is under the GPL.",
  setupScan: "On the phone, open Linked devices, choose Link a device, and scan the code.",
  sessionLabel: "Name of the link",
  askWhose: "Whose number is on that phone?",
  ownNumber: "Mine: answer only in my chat with myself",
  spareNumber: "A spare one, which is Limpet's alone",
  notScanned: "WhatsApp was not linked. {problem}",
  notLinked: [
    "This home has no link to WhatsApp by that name.",
    "Run `limpet setup`, choose WhatsApp on your phone, and scan again.",
  ],
  unlinked: [
    "WhatsApp has unlinked this device.",
    "Run `limpet setup`, choose WhatsApp on your phone, and scan again.",
  ],
  banned: ["WhatsApp refuses this number, which may be banned.", "Open WhatsApp on its phone to see why."],
  replaced: "Another program connected with this link to WhatsApp, such as a copy of this home.",
  closed: "The connection to WhatsApp ended: {reason}.",
  notConnected: "Limpet is not connected to WhatsApp.",
  linked:
    "WhatsApp is linked to {number}, {whose, select, spare {a spare number} other {and Limpet answers only in its chat with itself}}.",
  notOwner: "{number} is not an owner, so its chat with itself is not answered.",
  notOwnerFix: "Add it to channels.whatsappweb.owners.",
  onlySelf: "On your own number, Limpet writes only to your chat with yourself, which is whatsappweb:{number}.",
  fileTooLarge: "{name} is over the 100 MB that Limpet sends to WhatsApp.",
  damaged: "The file from WhatsApp is damaged.",
});
