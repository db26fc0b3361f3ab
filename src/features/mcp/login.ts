import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import {
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  OAuthError,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { rootCause, textOf, UserError } from "../../base/errors.ts";
import type { Home } from "../../config/home.ts";
import { httpTransport, type Login, oauthProvider, saveLogin } from "./http.ts";
import { say } from "./messages.ts";
import { negotiate, newClient, type Opening } from "./negotiate.ts";
import type { McpServerSettings } from "./settings.ts";

const WAIT_MS = 10 * 60_000;

export interface Person {
  /** Asks them to open the page on which they grant access. */
  show(page: URL): void;
  /** Where they paste the address that the browser ends on, if it runs on another machine. */
  input: Readable;
}

/** OAuth with PKCE. An earlier login is replaced only once this one has succeeded. */
export async function logIn(home: Home, name: string, config: McpServerSettings, person: Person): Promise<void> {
  const state = randomUUID();
  const answers = new EventEmitter();
  const accept = (address: string): boolean => {
    const query = URL.parse(address.trim(), "http://127.0.0.1")?.searchParams;
    return query?.get("state") === state && answers.emit("answer", query);
  };
  const listener = createServer((request, response) => {
    response.statusCode = accept(request.url ?? "") ? 200 : 400;
    response.end(String(response.statusCode === 200 ? say.backToTerminal() : say.otherLogin()));
  });
  const pasted = createInterface(person.input).on("line", accept);
  let transport: ReturnType<typeof httpTransport> | undefined;
  try {
    await once(listener.listen(config.oauth.port, "127.0.0.1"), "listening");
    const { client_id, client_secret } = config.oauth;
    let login: Login = {
      url: config.url,
      redirectUrl: `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`,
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
      transport = httpTransport(config, opening, provider);
      return newClient(opening).connect(transport);
    };
    const [[answer]] = await Promise.all([
      once(answers, "answer", { signal: AbortSignal.timeout(WAIT_MS) }) as Promise<[URLSearchParams]>,
      negotiate(config, connect).then(
        () => Promise.reject(new Error("it asks for no login")),
        (error) => error instanceof UnauthorizedError || Promise.reject(error),
      ),
    ]);
    await transport?.finishAuth(answer);
    saveLogin(home, name, login);
  } catch (error) {
    const code = error instanceof OAuthError && error.code !== error.message ? `${error.code} ` : "";
    throw new UserError(say.loginFailed({ name, code, error: textOf(rootCause(error)) }));
  } finally {
    pasted.close();
    listener.close().closeAllConnections();
    await transport?.close();
  }
}
