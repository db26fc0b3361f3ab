import type { Inbound } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import { displayName } from "../../access/people.ts";
import type { App } from "../../app/feature.ts";
import { DAY_MS } from "../../base/duration.ts";
import { UserError } from "../../base/errors.ts";
import { joined, type Message } from "../../base/messages.ts";
import { isRecent } from "../../base/time.ts";
import { say } from "./messages.ts";

const ASKED = "stranger ";
const REMOVED = "removed ";

interface Question {
  /** Stands for the account in a button, which has no room for every id. */
  number: number;
  channel: string;
  sender: Inbound["sender"];
  /** Their direct chat, if they wrote there. */
  chat?: string;
  askedMs: number;
  /** The message whose buttons are still to be taken down. */
  outboxId?: number;
}

const accountOf = ({ channel, sender }: Pick<Question, "channel" | "sender">): string => `${channel}:${sender.id}`;
const about = (question: Question) => ({ name: question.sender.name, account: accountOf(question) });

/** Asks an owner, once for each stranger, whether to let them in. Their words are neither shown nor kept. */
export class Strangers {
  constructor(private readonly app: App) {}

  askAbout(channel: string, { sender, chat, direct }: Inbound): void {
    const { store, people, settings, outbox } = this.app;
    const account = accountOf({ channel, sender });
    const owners = people.ownerAddresses();
    const to = owners.find((owner) => owner.channel === channel) ?? owners[0];
    if (!to || store.state.get(ASKED + account) || store.state.get(REMOVED + account.toLowerCase())) return;
    const earlier = this.questions();
    const most = settings.config.strangers.questions_per_day;
    const left = most - earlier.filter(({ askedMs }) => isRecent(askedMs, DAY_MS)).length;
    if (left <= 0) return;

    const number = earlier.length + 1;
    const question: Question = {
      number,
      channel,
      sender: { ...sender, name: displayName(sender) },
      chat: direct ? chat : undefined,
      askedMs: Date.now(),
    };
    const buttons = manifests[to.channel]?.hasButtons
      ? [
          { label: say.admitButton(), command: `/people admit ${number}` },
          { label: say.ignoreButton(), command: `/people ignore ${number}` },
        ]
      : undefined;
    const markdown = joined([
      say.stranger(about(question)),
      say.howToAnswer({ number: String(number) }),
      left === 1 && say.lastToday({ most }),
    ]);
    store.db.transaction(() => {
      const outboxId = outbox.post({ to, kind: "alert", markdown, buttons });
      this.keep({ ...question, outboxId: buttons && outboxId });
    });
  }

  /** Someone who was ignored can still be admitted. */
  answer(number: string, verdict: "admit" | "ignore"): Message {
    const { people, settings, outbox } = this.app;
    const question = this.questions().find((each) => String(each.number) === number);
    if (!question) throw new UserError(say.noSuchStranger({ number }));
    const { channel, sender, chat, outboxId } = question;
    const isKnown = people.roleOf(channel, sender.id) !== undefined;
    if (verdict === "admit" && !isKnown) {
      settings.append(["channels", channel, "guests"], sender.id);
      people.rememberName(channel, sender);
      people.readers.noteApp(channel, sender.id, sender.language);
      if (chat) people.rememberDirectChat(channel, chat, sender.id);
      if (chat) outbox.post({ to: { channel, chat }, kind: "notice", markdown: say.welcome() });
    }
    if (outboxId) outbox.rewrite(outboxId, say.stranger(about(question)));
    this.keep({ ...question, outboxId: undefined });
    return (isKnown ? say.knownAlready : verdict === "admit" ? say.admitted : say.ignored)(about(question));
  }

  /** For someone whom an owner has removed. */
  neverAskAbout(account: string): void {
    this.app.store.state.set(REMOVED + account.toLowerCase(), "yes");
  }

  private questions(): Question[] {
    return this.app.store.state.under(ASKED).map(({ value }) => JSON.parse(value));
  }

  private keep(question: Question): void {
    this.app.store.state.set(ASKED + accountOf(question), JSON.stringify(question));
  }
}
