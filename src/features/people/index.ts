import type { Feature } from "../../app/feature.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { peopleCommand } from "./chat.ts";
import { inviteCommand } from "./invite.ts";
import { say } from "./messages.ts";
import { Roster, ungrantable } from "./roster.ts";
import { peopleSettings } from "./settings.ts";
import { Strangers } from "./strangers.ts";
import { peopleTool } from "./tool.ts";

export const people: Feature = {
  settings: peopleSettings,
  cautions: ({ grants }) =>
    Object.entries(grants).flatMap(([who, tools]) =>
      ungrantable(tools).map((tool) => ({ path: ["grants", who], message: say.notGrantable({ tool }) })),
    ),
  open(app) {
    const strangers = new Strangers(app);
    const roster = new Roster(app, strangers);
    let gateway: Gateway | undefined;
    app.events.on("strangerSpoke", (channel, message) => {
      try {
        strangers.askAbout(channel, message);
      } catch (err) {
        app.log.error({ err }, "Could not ask the owner about a stranger");
      }
    });
    return {
      tools: [peopleTool(roster)],
      commands: [inviteCommand(app, (name) => gateway?.channels.get(name)), peopleCommand(roster, strangers)],
      start(started) {
        gateway = started;
      },
    };
  },
};
