import type { Address } from "../../channels/address.ts";
import { languageFor } from "../base/languages.ts";
import type { Reader } from "../base/messages.ts";
import type { Settings } from "../config/settings.ts";
import type { State } from "../store/state.ts";

/** With the sender, if it is someone's message that is being answered. */
type Place = Address & { sender?: string };

interface Directory {
  accountsOf(channel: string, sender: string): string[];
  /** Nothing for a group. */
  senderAt(address: Address): string | undefined;
}

/** Each person's language and time zone. */
export class Readers {
  constructor(
    private readonly settings: Settings,
    private readonly state: State,
    private readonly people: Directory,
  ) {}

  /** What a person chose, else the settings, else their app's language. `app` is that, where the caller knows it. */
  at(place: Place, app?: string): Reader {
    const sender = place.sender ?? this.people.senderAt(place);
    // A group that nobody in particular is answered in is spoken to as the first owner is.
    const accounts = sender
      ? [`${place.channel}:${sender}`, ...this.people.accountsOf(place.channel, sender)]
      : this.people.accountsOf("terminal", "owner");
    const known = (what: string): string | undefined =>
      accounts.map((account) => this.state.get(`${what} ${account}`)).find(Boolean);
    const [own, usual] = [languageFor(known("language")), this.settings.config.language];
    return {
      language: (sender ? (own ?? usual) : (usual ?? own)) ?? languageFor(app ?? known("app-language")) ?? "en",
      timezone: sender && known("timezone"),
    };
  }

  zoneAt(place: Place): string {
    return this.at(place).timezone ?? this.settings.config.timezone;
  }

  /** For all of a person's accounts. No value gives the choice up. */
  choose(channel: string, sender: string, what: keyof Reader, value: string | undefined): void {
    for (const account of new Set([`${channel}:${sender}`, ...this.people.accountsOf(channel, sender)]))
      this.state.set(`${what} ${account}`, value);
  }

  /** Returns whether that is news. */
  noteApp(channel: string, sender: string, tag: string | undefined): boolean {
    return !!tag && this.state.set(`app-language ${channel}:${sender}`, tag);
  }
}
