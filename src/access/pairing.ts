import { randomInt } from "node:crypto";
import type { Address } from "../../channels/address.ts";
import { DAY_MS } from "../base/duration.ts";
import { isAhead } from "../base/time.ts";
import type { Settings } from "../config/settings.ts";
import type { Role } from "../store/origin.ts";
import type { State } from "../store/state.ts";

export const CODE_LIFE_MS = 15 * 60_000;
/** A guest may not be at hand. */
export const INVITATION_LIFE_MS = DAY_MS;
/** No 0, O, 1 or I. */
const ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";
/** The hyphen key gives other dashes under a Japanese input method. */
const GUESS = /^(?:\/(?:start|pair)\s+)?([a-z0-9]{4})[-ー−‐ ]?([a-z0-9]{4})$/i;
const GUESSES_PER_SENDER = 5;
const GUESSERS_AT_MOST = 200;

export interface Invitation {
  code: string;
  role: Role;
  /** Whom the account is linked to: a name under `people`, or another account. */
  person?: string;
  /** The chat where an owner asked for it, which hears who used it. */
  madeIn?: Address;
  expiresMs: number;
}

/** One-time codes that add whoever sends them to the bot, so that nobody has to look up an id. */
export class Pairing {
  private readonly wrongGuesses = new Map<string, number>();

  constructor(
    private readonly settings: Settings,
    private readonly state: State,
  ) {}

  open(): Invitation[] {
    const stored = JSON.parse(this.state.get("pairing") ?? "[]") as Invitation[];
    return stored.filter(({ expiresMs, madeIn }) => isAhead(expiresMs, madeIn ? INVITATION_LIFE_MS : CODE_LIFE_MS));
  }

  invite(role: Role, person?: string): Invitation {
    return this.add({ role, person, expiresMs: Date.now() + CODE_LIFE_MS });
  }

  inviteGuest(madeIn: Address): Invitation {
    return this.add({ role: "guest", madeIn, expiresMs: Date.now() + INVITATION_LIFE_MS });
  }

  closeAll(): void {
    this.state.set("pairing", undefined);
  }

  private add(terms: Omit<Invitation, "code">): Invitation {
    const half = (): string => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
    const invitation = { code: `${half()}-${half()}`, ...terms };
    this.state.set("pairing", JSON.stringify([...this.open(), invitation]));
    return invitation;
  }

  /** If `text` is an open code, uses it up and adds the sender to the settings. */
  redeem(channel: string, sender: string, text: string): Invitation | undefined {
    const guess = GUESS.exec(text.normalize("NFKC").trim());
    if (!guess) return undefined;
    const open = this.open();
    if (open.length === 0) this.wrongGuesses.clear();
    const account = `${channel}:${sender}`;
    const wrong = this.wrongGuesses.get(account) ?? 0;
    if (wrong >= GUESSES_PER_SENDER || this.wrongGuesses.size >= GUESSERS_AT_MOST) return undefined;
    const invitation = open.find(({ code }) => code === `${guess[1]}-${guess[2]}`.toUpperCase());
    if (!invitation) {
      this.wrongGuesses.set(account, wrong + 1);
      return undefined;
    }
    // An owner who tries the link before passing it on must not use it up.
    const owners = this.settings.config.channels[channel]?.owners ?? [];
    if (invitation.madeIn && owners.some((id) => id.toLowerCase() === sender.toLowerCase())) return undefined;
    this.settings.append(["channels", channel, `${invitation.role}s`], sender);
    if (invitation.person) this.link(account, invitation.person);
    this.state.set("pairing", JSON.stringify(open.filter((each) => each !== invitation)));
    return invitation;
  }

  private link(account: string, person: string): void {
    const { people } = this.settings.config;
    const isAccount = person.includes(":");
    const name = Object.keys(people).find((each) => people[each]?.includes(person)) ?? person.replace(":", "-");
    if (isAccount) this.settings.append(["people", name], person);
    this.settings.append(["people", name], account);
  }
}
