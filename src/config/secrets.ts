import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { unescape as percentDecoded } from "node:querystring";
import { loginOf, parseProxy } from "../base/proxy-address.ts";

/** Masking a shorter value would garble ordinary text. */
export const SHORTEST_SECRET = 6;
/** A shorter value is masked only as a whole word, and only if its name or place says that it is a secret. */
const SHORTEST_ANYWHERE = 8;
const ROTATING_KEPT = 16;

/** What servers that need no key, and images that need a password, have people type. */
const DUMMY =
  /^(lm-?studio|ollama|(sk-)?(no-?key(-required)?|not[-_]needed|dummy([-_]key)?|x+)|empty|none|null|anything|placeholder|change-?(me|it)|example|default|test|postgres|mysql|redis|minioadmin|admin|root|guest|password|secret|localhost|true|false|yes|no|on|off|[01])$/i;

/** A key in base64 can begin with a slash too. */
const isPath = (value: string): boolean =>
  /^~?\/.+/.test(value) &&
  (/\.[a-z]{2,5}$/.test(value) || existsSync(value.replace(/^~/, homedir()).replace(/:.*/, "")));

const isPublic = (value: string): boolean => DUMMY.test(value) || isPath(value) || /^-----[A-Z ]+-----$/.test(value);

export const looksSecret = (name: string): boolean =>
  /(^|[_-])(api_?key|key|token|secret|secret_url|password|passwd|authorization)$/i.test(name);

const ALSO_SECRET = /(^|[_-])(auth|cookie|credentials|pass|passphrase|pat|pin)$|(password|_pwd)$/i;
const URL_WITH_PASSWORD = /:\/\/[^/:\s]*:([^/\s]*)@/;

/** An address's password, as it is written and as a program that parses the address prints it. */
export function passwordsIn(value: string): string[] {
  const password = URL_WITH_PASSWORD.exec(value)?.[1];
  return password ? [password, percentDecoded(password)] : [];
}

/** For a header, a variable or an option of another program, whose names are not Limpet's. */
export const holdsSecret = (label: string, value: string): boolean =>
  looksSecret(label) || ALSO_SECRET.test(label) || URL_WITH_PASSWORD.test(value);

/** The secret parts of a value: all of it if its label says so, a URL's password, and such as `--token=abc` or `?key=abc`. */
export function secretsIn(label: string, value: string): string[] {
  const labelled = [...value.matchAll(/([\w-]+)(?:=|: )((?:Bearer |Basic )?[^&\s]+)/g)];
  const parts = [["", label, value], ...labelled].flatMap(([, name = "", part = ""]) =>
    holdsSecret(name, "") ? part.replace(/^(Bearer|Basic) /, "") : [],
  );
  return [...parts, ...passwordsIn(value)];
}

/** Such a variable is kept from commands, which could print it. */
export const isTooShortToMask = (name: string, value: string): boolean =>
  secretsIn(name, value).some((part) => part.length < SHORTEST_SECRET && !isPublic(part));

export const PROXY_VARIABLE = /^(https?|all|no)_proxy$/i;

/** Of a proxy's address only the login is secret. With the user's name, even a short password is long enough to mask. */
export function secretsInProxy(written: string): string[] {
  const login = /^(?:\w+:\/\/)?(.+)@/.exec(written)?.[1];
  const proxy = parseProxy(written);
  if (!login || !proxy) return login ? [login] : [];
  const { user, password } = loginOf(proxy);
  return [
    login,
    `${proxy.username}:${proxy.password}`,
    password,
    Buffer.from(`${user}:${password}`).toString("base64"),
  ];
}

/** An argument is labelled by the option before it. */
export const labelAfter = (previous: unknown): string => /^--[\w-]+$/.exec(String(previous))?.[0] ?? "";

/** One form in which a secret can appear. */
export interface Spelling {
  name: string;
  value: string;
  /** What to look for. */
  pattern: string | RegExp;
}

/** What Limpet puts where it has shortened a text. */
const CUT = /(\s?\[…[^\]\n]{0,200}\]\s?|…)/;

const maskOf = (name: string): string => `[secret:${name}]`;

/** After `\n` in JSON a word begins, though a letter stands before it. */
const wholeWord = (word: string): RegExp =>
  new RegExp(`(?<=^|[^a-zA-Z\\d]|\\\\[nrt])${word.replace(/\W/g, "\\$&")}(?![a-zA-Z\\d])`, "g");

/** The secret values that Limpet knows of, and how to keep them out of text. */
export class Secrets {
  /** Longest first, so that a secret which contains another is masked whole. */
  readonly known: Spelling[] = [];
  private readonly rotating = new Map<string, string[]>();

  /** Values are never forgotten: a replaced key may still be valid. */
  add(name: string, value: string, isSure = holdsSecret(name, "")): void {
    if (isPublic(value)) return;
    // A key of several lines gets sorted and searched, and `echo $KEY` joins its lines.
    const lines = value.split(/\n|\\n/).map((line) => line.trim());
    const parts = secretsIn("", value);
    const texts = [value, ...(lines.length > 1 ? [lines.join(" ").trim(), ...lines] : []), ...parts];
    for (const text of texts) {
      const shortest = isSure || parts.includes(text) ? SHORTEST_SECRET : SHORTEST_ANYWHERE;
      if (text.length < shortest || isPublic(text)) continue;
      // Log lines and tool arguments hold the value as JSON, and addresses hold it percent-encoded.
      for (const form of [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text)])
        if (!this.known.some((secret) => secret.value === form))
          this.known.push({ name, value: form, pattern: form.length < SHORTEST_ANYWHERE ? wholeWord(form) : form });
    }
    this.known.sort((a, b) => b.value.length - a.value.length);
  }

  /** For tokens that are replaced every hour. Only the latest are kept, or masking would grow ever slower. */
  addRotating(name: string, values: string[]): void {
    const earlier = this.rotating.get(name) ?? [];
    if (values.every((value) => earlier.includes(value))) return;
    const kept = [...earlier.filter((value) => !values.includes(value)), ...values].slice(-ROTATING_KEPT);
    this.rotating.set(name, kept);
    this.known.splice(0, Infinity, ...this.known.filter((secret) => secret.name !== name));
    for (const value of kept) this.add(name, value);
  }

  /** Also masks what a cut has left of a secret, as in a title that was stored before the key was known. */
  readonly mask = (text: string): string => {
    const masked = this.replace(text, ({ name }) => maskOf(name));
    return masked.includes("…") ? this.maskAtCuts(masked) : masked;
  };

  /** Masks value by value, since a secret that is also a number or a key would leave the JSON broken. */
  maskInJson(json: string): string {
    if (this.mask(json) === json) return json;
    return JSON.stringify(JSON.parse(json), (_, value: unknown) => {
      const masked = typeof value === "string" || typeof value === "number" ? this.mask(String(value)) : undefined;
      return masked === undefined || masked === String(value) ? value : masked;
    });
  }

  replace(text: string, by: (secret: Spelling) => string): string {
    return this.known.reduce(
      (rest, secret) => (rest.includes(secret.value) ? rest.replaceAll(secret.pattern, () => by(secret)) : rest),
      text,
    );
  }

  /** For text that is still growing: also drops an ending that may be the start of a secret. */
  maskPartial(text: string): string {
    const masked = this.mask(text);
    for (let length = Math.min(masked.length, this.known[0]?.value.length ?? 0); length > 0; length--) {
      const tail = masked.slice(-length);
      if (this.known.some(({ value }) => value.startsWith(tail))) return masked.slice(0, -length);
    }
    return masked;
  }

  /** The first mask in `text`, or what a backup left in a secret's place. Such text must not be run or written. */
  findMask(text: string): string | undefined {
    const known = this.known.map(({ name }) => maskOf(name)).find((mask) => text.includes(mask));
    return known ?? /\[secret:[^\]\n#]+#\w+\]/.exec(text)?.[0];
  }

  private maskAtCuts(text: string): string {
    const pieces = text.split(CUT);
    // An address or a phrase begins like many another, and its secret parts are known by themselves.
    const keys = this.known.filter(({ value }) => !/\s|:\/\/|%3A%2F/.test(value));
    for (let cut = 1; cut < pieces.length; cut += 2)
      for (const { name, value } of keys) {
        const [before = "", after = ""] = [pieces[cut - 1], pieces[cut + 1]];
        const start = before.indexOf(value.slice(0, SHORTEST_SECRET), before.length - value.length);
        if (start >= 0 && value.startsWith(before.slice(start)))
          pieces[cut - 1] = before.slice(0, start) + maskOf(name);
        const end = after.slice(0, value.length).lastIndexOf(value.slice(-SHORTEST_SECRET)) + SHORTEST_SECRET;
        if (end >= SHORTEST_SECRET && value.endsWith(after.slice(0, end)))
          pieces[cut + 1] = maskOf(name) + after.slice(end);
      }
    return pieces.join("");
  }
}
