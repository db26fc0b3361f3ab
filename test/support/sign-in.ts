// OpenAI's and OpenRouter's sign-in servers, and their APIs in front of a local model. It refuses what they document
// refusing, and takes a refresh token that is used twice as theft.
import { createHash, randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { sendJson, serve } from "./http.ts";
import { MODEL_KEY, startModel } from "./model.ts";

const RESOURCE = "https://api.openai.com/v1";
const SCOPE = "openid profile email offline_access resource.invoke chatgpt.tokens.use.direct";
const UNSUPPORTED = ["max_output_tokens", "temperature", "metadata", "user", "previous_response_id", "tools"];
const proofOf = (verifier) => createHash("sha256").update(String(verifier)).digest("base64url");

export async function startSignIn() {
  const model = await startModel();
  const [codes, clients] = [new Map(), new Set()];
  const issuer = {
    model,
    clients,
    hosts: new Set(),
    refused: [],
    /** The tokens that work now. */
    grant: undefined,
    renewals: 0,
    /** Changes the answer to a sign-in. */
    granting: {},
    /** Awaited after the tokens have rotated, before they are sent. */
    beforeAnswer: undefined,
    isDown: false,
  };
  const issue = (client_id) => {
    issuer.grant = { client_id, access_token: `at-${randomUUID()}`, refresh_token: `rt-${randomUUID()}` };
    const { access_token, refresh_token } = issuer.grant;
    return { access_token, refresh_token, token_type: "Bearer", expires_in: 3600, scope: SCOPE };
  };
  const need = (condition, what) => {
    if (!condition) throw new Error(what);
  };
  const comeBack = (address, query, more) => {
    need(query.code_challenge_method === "S256" && query.code_challenge?.length === 43, "code_challenge");
    const code = randomUUID();
    codes.set(code, { ...query, ...more });
    return `${address}?${new URLSearchParams({ code, ...more })}`;
  };
  const redeem = ({ code, code_verifier }) => {
    const asked = codes.get(code);
    need(codes.delete(code) && asked.code_challenge === proofOf(code_verifier), "invalid_grant");
    return asked;
  };

  const routes = {
    "GET /api/accounts/authorize"(query) {
      const isNew = query.client_id === "dynamic_agent_client";
      need(isNew ? query.agent_name_hint : clients.has(query.client_id) && !query.agent_name_hint, "client_id");
      need(/^urn:uuid:[\da-f-]{36}$/.test(query.ext_agent_host_id), "ext_agent_host_id");
      need(/^http:\/\/127\.0\.0\.1:\d+\/auth\/callback$/.test(query.redirect_uri), "redirect_uri");
      need(query.scope === SCOPE && query.resource === RESOURCE && query.response_type === "code", "scope");
      need(query.state && query.nonce, "state");
      issuer.hosts.add(query.ext_agent_host_id);
      const client_id = `oaiapp_${clients.size}`;
      if (isNew) clients.add(client_id);
      return comeBack(query.redirect_uri, query, { state: query.state, ...(isNew && { client_id }) });
    },
    async "POST /api/accounts/oauth/token"(form) {
      need(clients.has(form.client_id) && form.resource === RESOURCE && !form.scope, "invalid_client");
      if (form.grant_type === "authorization_code") {
        const { client_id, redirect_uri, nonce } = redeem(form);
        need(client_id === form.client_id && redirect_uri === form.redirect_uri, "invalid_grant");
        const claims = Buffer.from(JSON.stringify({ iss: url, aud: client_id, nonce })).toString("base64url");
        return { ...issue(client_id), id_token: `e30.${claims}.signature`, ...issuer.granting };
      }
      need(form.grant_type === "refresh_token" && issuer.grant, "invalid_grant");
      if (form.refresh_token !== issuer.grant.refresh_token) issuer.grant = undefined;
      need(issuer.grant, "refresh_token_reused");
      const tokens = issue(form.client_id);
      issuer.renewals++;
      await issuer.beforeAnswer?.();
      return tokens;
    },
    "GET /.well-known/openid-configuration": () => ({ revocation_endpoint: `${url}/revoke` }),
    "POST /revoke"({ token, client_id }) {
      if (token === issuer.grant?.refresh_token && client_id === issuer.grant.client_id) issuer.grant = undefined;
      return {};
    },
    "GET /auth": (query) => comeBack(query.callback_url, query),
    "POST /api/v1/auth/keys"(body) {
      redeem(body);
      return { key: issue().access_token };
    },
  };

  async function api(path, body, response) {
    if (path === "/v1/models")
      return sendJson(response, {
        models: [
          { slug: "hidden", visibility: "hide" },
          { slug: "plan-model", visibility: "list", context_window: 200_000 },
          { slug: "another-model", visibility: "list" },
        ],
      });
    if (path === "/v1/responses") {
      need(body.store === false && body.stream === true, "store and stream");
      for (const field of UNSUPPORTED) need(!(field in body), `unsupported: ${field}`);
      const [{ type, role, tools }, ...rest] = body.input;
      if (type === "additional_tools" && role === "developer") Object.assign(body, { tools, input: rest });
    }
    if (path === "/api/v1/key") return sendJson(response, {});
    const headers = { authorization: `Bearer ${MODEL_KEY}` };
    const sent = { method: "POST", headers, body: JSON.stringify(body) };
    const reply = await fetch(model.url + path.replace(/.*\/v1/, ""), sent);
    const passed = [...reply.headers].filter(([name]) => /content-type|retry-after/.test(name));
    response.writeHead(reply.status, Object.fromEntries(passed)).end(await reply.text());
  }

  const { url, close } = await serve(async ({ request, response, body, url: { pathname, searchParams } }) => {
    const route = routes[`${request.method} ${pathname}`];
    const isJson = request.headers["content-type"] === "application/json";
    const given = isJson ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(String(body) || searchParams));
    try {
      if (route && issuer.isDown) return sendJson(response, {}, 503);
      const answer = await route?.(given);
      if (typeof answer === "string") return response.writeHead(302, { location: answer }).end();
      if (answer) return sendJson(response, answer);
      if (request.headers.authorization === `Bearer ${issuer.grant?.access_token}`)
        return await api(pathname, given, response);
      sendJson(response, { error: { code: "subscription_sharing_invalid_user", message: "Invalid user" } }, 401);
    } catch ({ message }) {
      issuer.refused.push(message);
      sendJson(response, { error: message }, 400);
    }
  });
  onTestFinished(() => Promise.all([close(), model.close()]));
  return Object.assign(issuer, { url });
}

/** Where a browser on another machine ends, after the person has agreed on `page`. */
export const endOf = async (page) => (await fetch(page, { redirect: "manual" })).headers.get("location");
