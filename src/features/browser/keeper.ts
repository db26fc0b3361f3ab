// What the door lets the browser do. A page loads its parts from any public host; `actions.ts` asks where to go.

import { isListed } from "../../access/addresses.ts";
import { UserError } from "../../base/errors.ts";
import type { Text } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import type { Keeper } from "../network/keeper.ts";
import { NOWHERE } from "./driver/flags.ts";

const MOST_PROBLEMS = 100;

export class PageKeeper implements Keeper {
  private readonly opened = new Map<string, URL>();
  private readonly problems = new Map<string, string>();

  constructor(private readonly settings: Settings) {}

  /** The model or the owner is about to open it. */
  expect(url: URL): void {
    this.opened.set(url.origin, url);
    this.problems.delete(url.host);
  }

  /** Why the door did not reach its host. Chromium says only that a tunnel failed. */
  problemAt(url: URL): string | undefined {
    return this.problems.get(url.host);
  }

  /** A trusted host counts only once it was opened, or any page could send requests into the owner's network. */
  privateHosts(): string[] {
    const { allow_private, trusted_hosts } = this.settings.config.web;
    const opened = [...this.opened.values()];
    return [...allow_private, ...trusted_hosts.filter((host) => opened.some((url) => isListed(url, [host])))];
  }

  admit({ hostname }: URL): void {
    if (hostname === NOWHERE) throw new UserError("Chromium does not call its maker.");
  }

  /** Every answer of the tool marks the session. */
  onReceived(): void {}

  onProblem({ host }: URL, problem: Text): void {
    if (this.problems.size >= MOST_PROBLEMS) this.problems.clear();
    this.problems.set(host, String(problem));
  }
}
