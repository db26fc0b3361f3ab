import { join } from "node:path";
import {
  createFetchWithInit,
  discoverAuthorizationServerMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  SSEClientTransport,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { readText, writeWhole } from "../../base/files.ts";
import type { Home } from "../../config/home.ts";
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

export const loginFile = (home: Home, name: string): string =>
  join(home.root, "mcp", `${encodeURIComponent(name)}.json`);

export function saveLogin(home: Home, name: string, login: Login): void {
  writeWhole(loginFile(home, name), JSON.stringify(login), 0o600);
}

export function httpTransport(config: McpServerSettings, opening: Opening, authProvider?: OAuthClientProvider) {
  const Transport = opening === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Transport(new URL(config.url ?? ""), { authProvider, requestInit: { headers: config.headers } });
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
  // Read at each use, since another process may have renewed the tokens.
  function read(): Login {
    const login: Login = JSON.parse(readText(loginFile(settings.home, name)) ?? "{}");
    for (const secret of [login.tokens?.access_token, login.tokens?.refresh_token, login.client?.client_secret])
      if (secret) settings.secrets.add(`${name} login`, secret);
    return login;
  }
  if (read().url !== config.url) return undefined;
  const provider = oauthProvider(config, read, (login) => saveLogin(settings.home, name, login));
  return { ...provider, discoveryState: () => issuerOf(read(), config) };
}

/** A login is renewed only where it was issued, whoever the server now names and whatever the issuer calls itself. */
async function issuerOf({ tokens }: Login, { headers }: McpServerSettings): Promise<OAuthDiscoveryState | undefined> {
  const issuer = tokens?.issuer;
  if (!issuer) return undefined;
  const fetchFn = createFetchWithInit(undefined, { headers });
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn, skipIssuerValidation: true });
  return { authorizationServerUrl: issuer, authorizationServerMetadata: metadata && { ...metadata, issuer } };
}
