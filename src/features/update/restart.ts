import type { Address } from "../../../channels/address.ts";
import type { App, OpenFeature } from "../../app/feature.ts";
import { pause } from "../../base/abort.ts";
import { UserError } from "../../base/errors.ts";
import type { ChatCommand } from "../../gateway/commands/command.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { say } from "./messages.ts";

/** EX_TEMPFAIL. launchd starts a program again only if it has failed. */
const RESTART_STATUS = 75;
const REPLY_WITHIN_MS = 3000;
const ASKED_FROM = "restart asked from";

/** Limpet restarts by ending, as at SIGTERM, where something has promised to start it again. */
export function openRestart({ store, outbox, log }: App): OpenFeature {
  let gateway: Gateway | undefined;

  /** Returns whether it will. */
  function restart(replyTo?: Address): boolean {
    if (!gateway || !process.env.LIMPET_SUPERVISED) return false;
    const replied = replyTo && Promise.race([gateway.sender.wake(replyTo), pause(REPLY_WITHIN_MS, gateway.signal)]);
    void Promise.resolve(replied).then(() => {
      log.info("Ending, to be started again");
      process.exitCode = RESTART_STATUS;
      process.kill(process.pid, "SIGTERM");
    });
    return true;
  }

  const command: ChatCommand = {
    name: "restart",
    description: say.restart(),
    run({ origin: { channel, chat, thread } }) {
      if (!restart({ channel, chat })) throw new UserError(say.unsupervised());
      store.state.set(ASKED_FROM, JSON.stringify({ channel, chat, thread }));
      return say.restarting();
    },
  };

  return {
    commands: [command],
    controls: { restart: () => restart() },
    start(started) {
      if (started.chatOnly) return;
      gateway = started;
      const from = store.state.get(ASKED_FROM);
      if (from)
        store.db.transaction(() => {
          store.state.set(ASKED_FROM, undefined);
          outbox.post({ to: JSON.parse(from) as Address, kind: "notice", markdown: say.restarted() });
        });
    },
  };
}
