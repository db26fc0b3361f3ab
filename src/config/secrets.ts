import { loginOf, parseProxy } from "../base/proxy-address.ts";

/** Masking a shorter value would garble ordinary text. */
const SHORTEST_SECRET = 8;

export const looksSecret = (name: string): boolean =>
  /(^|[_-])(api_?key|key|token|secret|password|passwd|authorization)$/i.test(name);

const ALSO_SECRET = /(^|[_-])(auth|cookie|credentials|pass|pat)$/i;
const URL_WITH_PASSWORD = /:\/\/[^/:]*:([^/]*)@/;

/** For a header, a variable or an option of another program, whose names are not Limpet's. */
export const holdsSecret = (label: string, value: string): boolean =>
  looksSecret(label) || ALSO_SECRET.test(label) || URL_WITH_PASSWORD.test(value);

/** The secret parts of a value: all of it if its label says so, a URL's password, and such as `--token=abc` or `?key=abc`. */
export function secretsIn(label: string, value: string): string[] {
  const labelled = [...value.matchAll(/([\w-]+)(?:=|: )((?:Bearer |Basic )?[^&\s]+)/g)];
  const parts = [["", label, value], ...labelled].flatMap(([, name = "", part = ""]) =>
    holdsSecret(name, "") ? part.replace(/^(Bearer|Basic) /, "") : [],
  );
  return [...parts, ...(URL_WITH_PASSWORD.exec(value)?.slice(1) ?? [])];
}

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

/** The secret values that Limpet knows of, and how to keep them out of text. */
export class Secrets {
  /** Longest first, so that a secret which contains another is masked whole. */
  private known: { name: string; value: string }[] = [];

  /** Values are never forgotten: a replaced key may still be valid. */
  add(name: string, value: string): void {
    if (value.length < SHORTEST_SECRET) return;
    // Log lines and tool arguments hold the value as JSON, and addresses hold it percent-encoded.
    for (const spelling of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)])
      if (!this.known.some((secret) => secret.value === spelling)) this.known.push({ name, value: spelling });
    this.known.sort((a, b) => b.value.length - a.value.length);
  }

  readonly mask = (text: string): string =>
    this.known.reduce((masked, { name, value }) => masked.replaceAll(value, () => `[secret:${name}]`), text);

  /** For text that is still growing: also drops an ending that may be the start of a secret. */
  maskPartial(text: string): string {
    const masked = this.mask(text);
    for (let length = Math.min(masked.length, this.known[0]?.value.length ?? 0); length > 0; length--) {
      const tail = masked.slice(-length);
      if (this.known.some(({ value }) => value.startsWith(tail))) return masked.slice(0, -length);
    }
    return masked;
  }

  /** The first mask in `text`. Writing such text to a file would destroy the value that it stands for. */
  findMask(text: string): string | undefined {
    return this.known.map(({ name }) => `[secret:${name}]`).find((mask) => text.includes(mask));
  }
}
