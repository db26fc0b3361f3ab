import { randomUUID } from "node:crypto";
import {
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  OAuthError,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { rootCause, textOf, UserError } from "../../base/errors.ts";
import { type Person, withRedirect } from "../../base/redirect.ts";
import type { Home } from "../../config/home.ts";
import { loginFile, saveLogin, withLoginLocked } from "../../config/logins.ts";
import { httpTransport, type Login, oauthProvider } from "./http.ts";
import { say } from "./messages.ts";
import { negotiate, newClient, type Opening } from "./negotiate.ts";
import type { McpServerSettings } from "./settings.ts";

/** OAuth with PKCE. An earlier login is replaced only once this one has succeeded. */
export async function logIn(home: Home, name: string, config: McpServerSettings, person: Person): Promise<void> {
  const state = randomUUID();
  const isAwaited = ({ searchParams }: URL): boolean => searchParams.get("state") === state;
  let transport: ReturnType<typeof httpTransport> | undefined;
  const authorize = async (origin: string, answer: Promise<URLSearchParams>): Promise<Login> => {
    const { client_id, client_secret } = config.oauth;
    let login: Login = {
      url: config.url,
      redirectUrl: `${origin}/callback`,
      client: client_id ? { client_id, client_secret } : undefined,
    };
    const keep = (next: Login): void => {
      login = next;
    };
    // Kept so that the answer is checked against the issuer to which the browser was sent.
    let discovered: OAuthDiscoveryState | undefined;
    const provider: OAuthClientProvider = {
      ...oauthProvider(config, () => login, keep),
      state: () => state,
      redirectToAuthorization: person.show,
      discoveryState: () => discovered,
      saveDiscoveryState(value) {
        discovered = value;
      },
    };
    const connect = (opening: Opening): Promise<void> => {
      transport = httpTransport(config, opening, { authProvider: provider });
      return newClient(opening).connect(transport);
    };
    const [query] = await Promise.all([
      answer,
      negotiate(config, connect).then(
        () => Promise.reject(new Error("it asks for no login")),
        (error) => error instanceof UnauthorizedError || Promise.reject(error),
      ),
    ]);
    await transport?.finishAuth(query);
    return login;
  };
  try {
    const login = await withRedirect({ person, port: config.oauth.port, isAwaited }, authorize);
    const file = loginFile(home, "mcp", name);
    await withLoginLocked(file, () => saveLogin(file, login));
  } catch (error) {
    const code = error instanceof OAuthError && error.code !== error.message ? `${error.code} ` : "";
    throw new UserError(say.loginFailed({ name, code, error: textOf(rootCause(error)) }));
  } finally {
    await transport?.close();
  }
}
