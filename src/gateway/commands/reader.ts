import { UserError } from "../../base/errors.ts";
import { languageFor, languageName, languages } from "../../base/languages.ts";
import { asTime } from "../../base/messages.ts";
import { timeZone } from "../../config/schema/values.ts";
import type { Gateway } from "../gateway.ts";
import type { ChatCommand } from "./command.ts";
import { say } from "./messages.ts";

const GIVE_UP = /^(default|auto)$/i;

/** Commands for a person's own language and time zone. */
export function readerCommands(gateway: Gateway): ChatCommand[] {
  const { readers } = gateway.core.people;
  return [
    {
      name: "language",
      description: say.language(),
      guests: "anywhere",
      run({ args, origin }) {
        const choices = languages()
          .map((each) => `${each} (${languageName(each)})`)
          .join(", ");
        const chosen =
          languages().find((each) => languageName(each).toLowerCase() === args.toLowerCase()) ?? languageFor(args);
        if (args && !chosen && !GIVE_UP.test(args)) throw new UserError(say.noSuchLanguage({ text: args, choices }));
        if (args) readers.choose(origin.channel, origin.sender, "language", chosen);
        gateway.channels.publishMenu();
        return say.languageIs({ name: languageName(readers.at(origin).language), choices });
      },
    },
    {
      name: "timezone",
      description: say.timezone(),
      guests: "anywhere",
      run({ args, origin }) {
        const { data: chosen } = timeZone.safeParse(args);
        if (args && !chosen && !GIVE_UP.test(args)) throw new UserError(say.noSuchZone({ text: args }));
        if (args) readers.choose(origin.channel, origin.sender, "timezone", chosen);
        const zone = readers.zoneAt(origin);
        return say.zoneIs({ zone, time: asTime(Date.now(), zone) });
      },
    },
  ];
}
