import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("app", {
  unknownMethod: ['This gateway cannot "{method}".', "Restart it."],
  foreignFolder: ["{folder} belongs to another user.", "Remove it."],
  noAnswer: "The gateway is running, but does not answer.",
  badSettings: "The settings have a mistake, so I am keeping the last good ones.\n{problem}",
  alreadyRunning: ["Limpet is already running on {home}.", "`limpet chat` joins it, and `limpet status` shows it."],
  noOwners:
    'is empty, so the {channel} bot would answer nobody. Run `limpet pair`, start Limpet again and send the code to the bot. Or add your id: limpet config set channels.{channel}.owners "[YOUR_ID]"',
  noDailyCopy: "Could not make the daily copy of the database: {problem}",
});
