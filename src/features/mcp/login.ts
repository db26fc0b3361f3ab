import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { OAuthError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { messageOf, rootCause, UserError } from "../../base/errors.ts";
import type { Home } from "../../config/home.ts";
import { CLIENT, httpTransport, type Login, oauthProvider, saveLogin } from "./http.ts";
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
    response.end(response.statusCode === 200 ? "You can go back to the terminal." : "This is not the awaited login.");
  });
  const pasted = createInterface(person.input).on("line", accept);
  const client = new Client(CLIENT);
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
    const provider = oauthProvider(config, () => login, keep);
    const transport = httpTransport(config, { ...provider, state: () => state, redirectToAuthorization: person.show });
    const [[answer]] = await Promise.all([
      once(answers, "answer", { signal: AbortSignal.timeout(WAIT_MS) }) as Promise<[URLSearchParams]>,
      client.connect(transport).then(
        () => Promise.reject(new Error("it asks for no login")),
        (error) => error instanceof UnauthorizedError || Promise.reject(error),
      ),
    ]);
    const code = answer.get("code");
    if (!code) throw new Error(answer.get("error_description") ?? answer.get("error") ?? "no code came back");
    await transport.finishAuth(code);
    saveLogin(home, name, login);
  } catch (error) {
    const code = error instanceof OAuthError ? `${error.errorCode} ` : "";
    throw new UserError(`Could not log in to ${name}: ${code}${messageOf(rootCause(error))}`);
  } finally {
    pasted.close();
    listener.close().closeAllConnections();
    await client.close();
  }
}
