import { randomInt } from "node:crypto";
import { isAhead } from "../base/time.ts";
import type { Settings } from "../config/settings.ts";
import type { Role } from "../store/origin.ts";
import type { State } from "../store/state.ts";

export const CODE_LIFE_MS = 15 * 60_000;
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
    return stored.filter(({ expiresMs }) => isAhead(expiresMs, CODE_LIFE_MS));
  }

  invite(role: Role, person?: string): Invitation {
    const half = (): string => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
    const invitation = { code: `${half()}-${half()}`, role, person, expiresMs: Date.now() + CODE_LIFE_MS };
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
