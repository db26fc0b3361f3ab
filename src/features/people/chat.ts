import { may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import { joined } from "../../base/messages.ts";
import type { ChatCommand } from "../../gateway/commands/command.ts";
import { say } from "./messages.ts";
import type { Roster } from "./roster.ts";
import type { Strangers } from "./strangers.ts";

export const peopleCommand = (roster: Roster, strangers: Strangers): ChatCommand => ({
  name: "people",
  description: say.people(),
  run({ args, origin, signal }) {
    if (!may.seePrivate(origin.audience)) throw new UserError(say.inPrivate());
    const [word = "", ...rest] = args.split(/\s+/);
    const action = word.toLowerCase() || "list";
    // A name may have spaces, and a tool has none.
    const [whole, who, tool = ""] = [rest.join(" "), rest.slice(0, -1).join(" "), rest.at(-1)];
    if (action === "list") return joined([roster.listing(), say.usage()], "\n\n");
    if (whole && (action === "admit" || action === "ignore")) return strangers.answer(whole.normalize("NFKC"), action);
    if (whole && action === "remove") return roster.remove(whole, origin).make();
    if (who && action === "grant") return roster.grant(who, tool, signal).then((plan) => plan.make());
    if (who && action === "revoke") return roster.revoke(who, tool).make();
    throw new UserError(say.usage());
  },
});
