// The sites where the owner may be logged in: those of a takeover, and those that were given a password.

import type { ApprovalRequest } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { say } from "./messages.ts";

const PREFIX = "browser.login.";

const isAt = ({ hostname }: URL, site: string): boolean => `.${hostname.replace(/\.$/, "")}`.endsWith(`.${site}`);

export class Logins {
  constructor(private readonly app: App) {}

  add(sites: string[]): void {
    for (const site of sites) this.app.store.state.set(PREFIX + site.replace(/^\.|^www\.(?=.*\.)|\.$/g, ""), "yes");
  }

  /** The widest, so that one yes covers all of a site's hosts. */
  siteOf(url: URL): string | undefined {
    const sites = this.app.store.state.under(PREFIX).map(({ key }) => key);
    return sites.filter((site) => isAt(url, site)).sort((a, b) => a.length - b.length)[0];
  }

  approvalToAct(url: URL, action: string): ApprovalRequest | undefined {
    const { settings } = this.app;
    const site = this.siteOf(url);
    if (!site || settings.config.browser.trusted_sites.some((trusted) => isAt(url, trusted))) return undefined;
    return {
      reason: say.loggedIn({ site }),
      action,
      covers: `login ${site}`,
      always: () => settings.append(["browser", "trusted_sites"], site),
    };
  }
}
