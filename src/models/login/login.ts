// A provider's stored login, as requests use it.
import { unlessAborted } from "../../base/abort.ts";
import { loginFile, readLogin, type StoredLogin, saveLogin, withLoginLocked } from "../../config/logins.ts";
import { renew } from "../../config/renewal.ts";
import type { Settings } from "../../config/settings.ts";
import { ModelError } from "../types.ts";
import { say } from "./messages.ts";

/** No request should begin with a token that is about to expire. */
const MARGIN_MS = 3 * 60_000;
const GRANT_IS_GONE = /invalid_grant|invalid_refresh_token|token_(expired|invalidated|reused)/;

export interface ProviderLogin extends StoredLogin {
  /** Tokens go back only to the server that issued them. */
  renewal?: { url: string; form: Record<string, string> };
  /** Names this installation to the provider, in every sign-in. */
  hostId?: string;
  isRevoked?: boolean;
}

export class Login {
  readonly file: string;

  constructor(
    private readonly settings: Settings,
    /** The provider's. */
    readonly name: string,
    readonly title: string,
  ) {
    this.file = loginFile(settings.home, "logins", name);
  }

  read(): ProviderLogin {
    return readLogin<ProviderLogin>(this.file, this.settings.secrets);
  }

  /** A revoked login has one too, so that Limpet still starts, and can say what happened. */
  get url(): string | undefined {
    const { url, tokens, isRevoked } = this.read();
    return tokens || isRevoked ? url : undefined;
  }

  /** Waits for a renewal that is under way. */
  update(change: (login: ProviderLogin) => ProviderLogin | undefined): Promise<void> {
    return withLoginLocked(this.file, () => saveLogin(this.file, change(this.read())));
  }

  /** An access token, renewed first if it is due or is the one that was `refused`. Throws a `ModelError`. */
  async token(signal: AbortSignal, refused?: string): Promise<string> {
    const { tokens, renewal, issuedMs = 0 } = this.read();
    const lifeMs = (tokens?.expires_in ?? Infinity) * 1000;
    const leftMs = tokens?.access_token === refused ? 0 : issuedMs + lifeMs - Date.now();
    if (tokens?.refresh_token && renewal && leftMs < Math.min(MARGIN_MS, lifeMs / 2)) {
      const { refresh_token } = tokens;
      const form = { ...renewal.form, grant_type: "refresh_token", refresh_token };
      const failure = await unlessAborted(renew(this.settings, { file: this.file, url: renewal.url, form }), signal);
      const { status = 500, body = "" } = failure ?? {};
      if (status < 500 && GRANT_IS_GONE.test(body))
        await this.update((now) =>
          now.tokens?.refresh_token === refresh_token ? { ...now, tokens: undefined, isRevoked: true } : now,
        );
      else if (failure && leftMs <= 0) {
        const reason = `${failure.status ?? body}` || say.renewalCutOff();
        throw new ModelError("unavailable", say.notRenewed({ title: this.title, reason }));
      }
    }
    const token = this.read().tokens?.access_token;
    if (token && token !== refused) return token;
    throw new ModelError("auth", say.revoked({ name: this.name, title: this.title }));
  }
}
