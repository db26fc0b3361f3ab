import { randomBytes } from "node:crypto";
import { timingSafeEqual } from "hono/utils/buffer";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../config/settings.ts";
import { say } from "./messages.ts";

const SHORTEST_TOKEN = 16;
const CODE_LIFE_MS = 120_000;

/** They live in `.env`, so they are masked and hidden from commands like any secret. */
const VARIABLES = { dashboard: "LIMPET_DASHBOARD_TOKEN", trigger: "LIMPET_TRIGGER_TOKEN" };

export type TokenKind = keyof typeof VARIABLES;

/** Makes the token the first time that it is asked for. Until then, nothing opens what it guards. */
export function tokenOf(settings: Settings, kind: TokenKind): string {
  const name = VARIABLES[kind];
  const token = settings.variable(name) ?? randomBytes(24).toString("base64url");
  if (token.length < SHORTEST_TOKEN) throw new UserError(say.shortToken({ name, least: SHORTEST_TOKEN }));
  if (!settings.variable(name)) settings.change([], { [name]: token });
  return token;
}

export const currentToken = (settings: Settings, kind: TokenKind): string => settings.variable(VARIABLES[kind]) ?? "";

/** A browser's command line is open to every user, so it gets a code that yields the token once. */
export class SignInCodes {
  private readonly open = new Set<string>();

  make(): string {
    const code = randomBytes(24).toString("base64url");
    this.open.add(code);
    setTimeout(() => this.open.delete(code), CODE_LIFE_MS).unref();
    return code;
  }

  redeem(code: string): boolean {
    return this.open.delete(code);
  }
}

export async function bearsToken(settings: Settings, kind: TokenKind, authorization = ""): Promise<boolean> {
  const token = currentToken(settings, kind);
  const given = /^Bearer +(.+)$/i.exec(authorization)?.[1] ?? "";
  return token.length >= SHORTEST_TOKEN && timingSafeEqual(given, token);
}
