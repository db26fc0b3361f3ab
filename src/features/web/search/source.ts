import * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import type { Message } from "../../../base/messages.ts";
import { keepStart } from "../../../base/text.ts";
import { say } from "../messages.ts";

export const RESULTS = 8;
/** The last two are Tavily's, for a plan that is used up. */
const THROTTLED = [429, 432, 433];

export interface Found {
  title: string;
  url: string;
  excerpt: string;
}

export interface Findings {
  found: Found[];
  /** What a provider's model made of them. */
  summary?: string;
}

/** One place where a search can be made. */
export interface Source {
  name: string;
  /** The owner set up a service, and must hear that it is broken. The others may simply not be there. */
  kind: "service" | "provider" | "keyless";
  search(query: string): Promise<Findings>;
}

export class Throttled extends UserError {}

export const textOrEmpty = z.string().catch("");

/** The body of a service's answer, unless its status is a failure. */
export async function bodyOf(response: Response, name: string, whenRefused?: Message): Promise<string> {
  const { ok, status } = response;
  const body = await response.text();
  if (ok) return body;
  const hint = ([401, 403].includes(status) && whenRefused) || keepStart(body, 300);
  throw new (THROTTLED.includes(status) ? Throttled : UserError)(say.badStatus({ name, status, hint }));
}
