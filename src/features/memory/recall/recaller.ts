import { UserError } from "../../../base/errors.ts";
import { keepStart } from "../../../base/text.ts";
import type { Audience } from "../../../store/origin.ts";
import type { Passage } from "../passages.ts";

export interface Recollection {
  text: string;
  /** Absent when it comes from a service. */
  passage?: Passage;
}

export interface Turn {
  sessionId: string;
  said: string;
  answer: string;
}

/** A way to recall by meaning. It keeps each audience apart. */
export interface Recaller {
  /** The nearest first. */
  recall(query: string, audience: Audience, signal: AbortSignal): Promise<Recollection[]>;
  /** For a service: takes in a finished turn. */
  remember?(turn: Turn, audience: Audience, signal: AbortSignal): Promise<void>;
  /** For an index of Limpet's own: takes in passages that are new. */
  catchUp?(signal: AbortSignal): Promise<void>;
}

export const RECALLED = 10;

/** Posts JSON to a service, and returns its answer. */
export const poster =
  (name: string, baseUrl: string, headers: Record<string, string>) =>
  async (path: string, body: unknown, signal: AbortSignal): Promise<unknown> => {
    const response = await fetch(baseUrl.replace(/\/+$/, "") + path, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
      signal,
    });
    const text = await response.text();
    if (response.ok) return JSON.parse(text);
    const hint = [401, 403].includes(response.status) ? `Check ${name.toUpperCase()}_API_KEY.` : keepStart(text, 200);
    throw new UserError(`${name} answered with status ${response.status}. ${hint}`);
  };
