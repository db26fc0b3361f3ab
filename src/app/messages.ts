import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("app", {
  unknownMethod: ['This gateway cannot "{method}".', "Restart it."],
  databasePutBack:
    "Something deleted or replaced `state.db` while I was running, and I have written it back. If that was a sync, have it leave the database alone, and check `.env` and the rest of the home.",
  noAnswer: "The gateway is running, but does not answer.",
  badSettings: "The settings have a mistake, so I am keeping the last good ones.\n{problem}",
  alreadyRunning: ["Limpet is already running on {home}.", "`limpet chat` joins it, and `limpet status` shows it."],
  noOwners:
    'is empty, so the {channel} bot would answer nobody. Run `limpet pair`, start Limpet again and send the code to the bot. Or add your id: limpet config set channels.{channel}.owners "[YOUR_ID]"',
  noDailyCopy: "Could not make the daily copy of the database: {problem}",
});
