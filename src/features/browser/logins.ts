// The sites where the owner may be logged in: those of a takeover, and those that were given a password.

import { join } from "node:path";
import type { ApprovalRequest } from "../../agent/tool.ts";
import { readText, writeWhole } from "../../base/files.ts";
import type { Message } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import { say } from "./messages.ts";
import { isAt, type TypedAt } from "./protocol.ts";

export class Logins {
  /** It holds passwords, so it is never written down. */
  readonly typedAt: TypedAt = new Map();
  /** Beside the profile, so that a restore or a deletion cannot part the two. */
  private readonly file: string;

  constructor(private readonly settings: Settings) {
    this.file = join(settings.home.root, "browser", "sites.txt");
  }

  add(hosts: string[], typed: string[] = []): void {
    const sites = hosts.map((host) => host.replace(/^\.?(www\.(?=.+\..))?|\.$/g, ""));
    for (const site of sites) this.typedAt.set(site, new Set([...(this.typedAt.get(site) ?? []), ...typed]));
    const known = this.sites();
    const all = new Set([...known, ...sites]);
    if (all.size > known.length) writeWhole(this.file, [...all].join("\n"), 0o600);
  }

  /** The widest, so that one yes covers all of a site's hosts. */
  siteOf(url: URL): string | undefined {
    return this.sites()
      .filter((site) => isAt(url, site))
      .sort((a, b) => a.length - b.length)[0];
  }

  approvalToAct(url: URL, action: Message): ApprovalRequest | undefined {
    const { settings } = this;
    const site = this.siteOf(url);
    if (!site || settings.config.browser.trusted_sites.some((trusted) => isAt(url, trusted))) return undefined;
    return {
      reason: say.askToAct({ site }),
      action,
      covers: `login ${site}`,
      always: () => settings.append(["browser", "trusted_sites"], site),
    };
  }

  private sites(): string[] {
    return readText(this.file)?.match(/\S+/g) ?? [];
  }
}
