import {
  createFetchWithInit,
  discoverAuthorizationServerMetadata,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  SSEClientTransport,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { untimedFetch } from "../../base/proxy.ts";
import { loginFile, readLogin, saveLogin } from "../../config/logins.ts";
import { renew } from "../../config/renewal.ts";
import type { Settings } from "../../config/settings.ts";
import type { Opening } from "./negotiate.ts";
import type { McpServerSettings } from "./settings.ts";

/** What `limpet mcp login` obtained. It serves only the address for which it was made. */
export interface Login {
  url?: string;
  redirectUrl: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
}

/** A call ends by the server's `timeout` alone. A standing stream that is silent for long is still opened anew. */
const serverFetch: FetchLike = (url, init) => (init?.method === "POST" ? untimedFetch : fetch)(url, init);

export function httpTransport(
  config: McpServerSettings,
  opening: Opening,
  login?: { authProvider: OAuthClientProvider; fetch?: FetchLike },
) {
  const Transport = opening === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Transport(new URL(config.url ?? ""), {
    fetch: serverFetch,
    ...login,
    requestInit: { headers: config.headers },
  });
}

/** Lets the SDK use and renew a login. It never opens a browser, so one that cannot be renewed ends in a 401. */
export function oauthProvider(config: McpServerSettings, read: () => Login, save: (login: Login) => void) {
  const { redirectUrl } = read();
  let verifier = "";
  return {
    redirectUrl,
    clientMetadata: {
      client_name: "Limpet",
      application_type: "native",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
      scope: config.oauth.scope,
    },
    clientInformation: () => read().client,
    saveClientInformation: (client) => save({ ...read(), client }),
    tokens: () => read().tokens,
    saveTokens: (tokens) => save({ ...read(), tokens }),
    codeVerifier: () => verifier,
    saveCodeVerifier(value) {
      verifier = value;
    },
    redirectToAuthorization() {},
    // Its warnings would go to the console, unmasked.
    sdkLogger: {},
  } satisfies OAuthClientProvider;
}

export function storedLogin(settings: Settings, name: string, config: McpServerSettings) {
  const file = loginFile(settings.home, "mcp", name);
  const read = () => readLogin<Login>(file, settings.secrets) as Login;
  if (read().url !== config.url) return undefined;
  // The store has renewed tokens before the SDK does, and may have later ones by now.
  const save = (login: Login): void => {
    if (login.tokens?.access_token === read().tokens?.access_token) saveLogin(file, login);
  };
  const renewingFetch: FetchLike = async (url, init) => {
    const form = init?.body instanceof URLSearchParams ? Object.fromEntries(init.body) : {};
    if (form.grant_type !== "refresh_token") return serverFetch(url, init);
    const headers = Object.fromEntries(new Headers(init?.headers));
    const failure = await renew(settings, { file, url: String(url), headers, form });
    return failure ? new Response(failure.body, { status: failure.status ?? 503 }) : Response.json(read().tokens ?? {});
  };
  const authProvider = { ...oauthProvider(config, read, save), discoveryState: () => issuerOf(read(), config) };
  return { authProvider, fetch: renewingFetch };
}

/** A login is renewed only where it was issued, whoever the server now names and whatever the issuer calls itself. */
async function issuerOf({ tokens }: Login, { headers }: McpServerSettings): Promise<OAuthDiscoveryState | undefined> {
  const issuer = tokens?.issuer;
  if (!issuer) return undefined;
  const fetchFn = createFetchWithInit(undefined, { headers });
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn, skipIssuerValidation: true });
  return { authorizationServerUrl: issuer, authorizationServerMetadata: metadata && { ...metadata, issuer } };
}
