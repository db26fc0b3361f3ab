// How each provider signs a person in. Both use PKCE.
import { createHash, randomBytes, randomUUID } from "node:crypto";
import * as z from "zod";
import { rootCause, textOf, UserError } from "../../base/errors.ts";
import { type Person, withRedirect } from "../../base/redirect.ts";
import { providers } from "../providers.ts";
import type { Login, ProviderLogin } from "./login.ts";
import { say } from "./messages.ts";

const ANSWER_MS = 30_000;
const OPENAI = "https://auth.openai.com";
const PLAN_SCOPE = "chatgpt.tokens.use.direct";

const openAiTokens = z.object({
  access_token: z.string().min(1),
  refresh_token: z.string().min(1),
  expires_in: z.number().positive(),
});

/** `LIMPET_LOGIN_URL` stands in for the providers' hosts. A login keeps the addresses that it was made at. */
const at = (address: string): string =>
  address.replace(/^https:\/\/[^/]+/, (own) => process.env.LIMPET_LOGIN_URL || own);
const random = (): string => randomBytes(32).toString("base64url");
const challengeFor = (verifier: string) => ({
  code_challenge: createHash("sha256").update(verifier).digest("base64url"),
  code_challenge_method: "S256",
});
const pageAt = (address: string, query: Record<string, string>): URL =>
  new URL(`${at(address)}?${new URLSearchParams(query)}`);

async function ask(url: string, init?: RequestInit): Promise<Record<string, unknown>> {
  const response = await fetch(url, { ...init, redirect: "manual", signal: AbortSignal.timeout(ANSWER_MS) });
  const body = Object(await response.json().catch(() => undefined));
  if (response.ok) return body;
  const words = body.error_description ?? body.error?.message ?? body.error ?? response.statusText;
  throw new Error(`${response.status} ${words}`);
}

const post = (url: string, form: Record<string, string>) =>
  ask(url, { method: "POST", body: new URLSearchParams(form) });

function codeIn(answer: URLSearchParams): string {
  const [code, error] = [answer.get("code"), answer.get("error")];
  if (error) throw new Error([error, answer.get("error_description") ?? []].flat().join(": "));
  if (!code) throw new UserError(say.incomplete());
  return code;
}

/** The token came straight from its issuer over TLS, which OpenID Connect accepts in place of its signature. */
function isIdentityFor(idToken: unknown, clientId: string, nonce: string): boolean {
  const claims = JSON.parse(Buffer.from(String(idToken).split(".")[1] ?? "", "base64url").toString() || "{}");
  return claims.iss === at(OPENAI) && [claims.aud].flat().includes(clientId) && claims.nonce === nonce;
}

/** OpenAI's flow for open-source apps. The first sign-in registers a client for the account, and later ones reuse it. */
async function chatgpt(login: Login, person: Person, isAnotherAccount: boolean): Promise<ProviderLogin> {
  const { hostId = `urn:uuid:${randomUUID()}`, client } = login.read();
  await login.update((stored) => ({ ...stored, hostId }));
  const known = isAnotherAccount ? undefined : client?.client_id;
  const [state, nonce, verifier] = [random(), random(), random()];
  const resource = providers.chatgpt.baseUrl;
  const isAwaited = ({ searchParams }: URL): boolean => searchParams.get("state") === state;
  return withRedirect({ person, port: 0, isAwaited }, async (origin, answer) => {
    const redirect_uri = `${origin}/auth/callback`;
    person.show(
      pageAt(`${OPENAI}/api/accounts/authorize`, {
        ...(known ? { client_id: known } : { client_id: "dynamic_agent_client", agent_name_hint: "Limpet" }),
        ext_agent_host_id: hostId,
        response_type: "code",
        scope: `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`,
        ...{ redirect_uri, resource, state, nonce, ...challengeFor(verifier) },
      }),
    );
    const code = codeIn(await answer);
    const client_id = (await answer).get("client_id") ?? known;
    if (!client_id || (known && client_id !== known)) throw new UserError(say.incomplete());
    const renewal = { url: at(`${OPENAI}/api/accounts/oauth/token`), form: { client_id, resource } };
    const exchange = { grant_type: "authorization_code", code, code_verifier: verifier, redirect_uri };
    const granted = await post(renewal.url, { ...renewal.form, ...exchange });
    if (!String(granted.scope).split(" ").includes(PLAN_SCOPE)) throw new UserError(say.noPlan());
    const tokens = openAiTokens.safeParse(granted).data;
    if (!tokens || !isIdentityFor(granted.id_token, client_id, nonce)) throw new UserError(say.incomplete());
    return { url: at(resource), hostId, client: { client_id }, renewal, tokens, issuedMs: Date.now() };
  });
}

/** It gives a lasting key. It sends no `state` back, so the path tells this sign-in from any other. */
function openrouter(_: Login, person: Person): Promise<ProviderLogin> {
  const [path, verifier] = [`/callback/${random()}`, random()];
  const url = at(providers.openrouter.baseUrl);
  return withRedirect({ person, port: 0, isAwaited: ({ pathname }) => pathname === path }, async (origin, answer) => {
    person.show(pageAt("https://openrouter.ai/auth", { callback_url: origin + path, ...challengeFor(verifier) }));
    const body = JSON.stringify({ code: codeIn(await answer), code_verifier: verifier, code_challenge_method: "S256" });
    const { key } = await ask(`${url}/auth/keys`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    if (!key || typeof key !== "string") throw new UserError(say.incomplete());
    return { url, tokens: { access_token: key }, issuedMs: Date.now() };
  });
}

/** An earlier login is replaced only once this one has succeeded. */
export async function signIn(login: Login, person: Person, isAnotherAccount = false): Promise<void> {
  try {
    const obtained = await (login.name === "chatgpt" ? chatgpt : openrouter)(login, person, isAnotherAccount);
    await login.update(() => obtained);
  } catch (error) {
    throw new UserError(say.failed({ title: login.title, reason: textOf(rootCause(error)) }));
  }
}

/** Deletes the tokens, and returns whether the provider has revoked them too. The registration stays for next time. */
export async function signOut(login: Login): Promise<boolean> {
  let last: ProviderLogin = {};
  await login.update((stored) => {
    last = stored;
    return stored.hostId ? { hostId: stored.hostId, client: stored.client } : undefined;
  });
  const { renewal, client, tokens } = last;
  if (!renewal || !client || !tokens?.refresh_token) return !tokens;
  const form = { token: tokens.refresh_token, token_type_hint: "refresh_token", client_id: client.client_id };
  return ask(new URL("/.well-known/openid-configuration", renewal.url).href)
    .then(({ revocation_endpoint }) => post(String(revocation_endpoint), form))
    .then(
      () => true,
      () => false,
    );
}
