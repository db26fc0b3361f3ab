import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import type { Settings } from "../../config/settings.ts";
import { bearsToken, type TokenKind } from "./tokens.ts";

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    connectSrc: ["'self'"],
    imgSrc: ["'self'", "blob:"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: "DENY",
  // That is for a reverse proxy to decide.
  strictTransportSecurity: false,
});

/** Keeps out pages of other sites, also those that point a name of their own at this machine. */
export const ownSiteOnly =
  (settings: Settings): MiddlewareHandler =>
  (context, next) => {
    const { allowed_hosts } = settings.config.dashboard;
    const { hostname, host } = new URL(context.req.url);
    // Nobody can point an IP address elsewhere, so any is safe.
    if (hostname !== "localhost" && !isIP(hostname.replace(/^\[|\]$/g, "")) && !allowed_hosts.includes(hostname))
      throw new HTTPException(403, { message: `To use the name ${hostname}, list it in dashboard.allowed_hosts.` });
    const origin = context.req.header("origin");
    const from = URL.parse(origin ?? "");
    // A proxy may replace the Host header, and leaves Origin as it is.
    if (origin && from?.host !== host && !allowed_hosts.includes(from?.hostname ?? ""))
      throw new HTTPException(403, { message: `${origin} is another site, and is not in dashboard.allowed_hosts.` });
    return next();
  };

export const needsToken =
  (settings: Settings, ...kinds: TokenKind[]): MiddlewareHandler =>
  async (context, next) => {
    for (const kind of kinds) if (await bearsToken(settings, kind, context.req.header("authorization"))) return next();
    context.header("www-authenticate", "Bearer");
    const command = kinds.includes("trigger") ? "limpet dashboard --trigger" : "limpet dashboard";
    throw new HTTPException(401, {
      message: `This needs "Authorization: Bearer TOKEN". \`${command}\` prints the token.`,
    });
  };

export const bodyUpTo =
  (limitMb: () => number): MiddlewareHandler =>
  (context, next) =>
    bodyLimit({
      maxSize: limitMb() * 1024 * 1024,
      onError() {
        throw new HTTPException(413, { message: `That is too large. The limit is ${limitMb()} MB.` });
      },
    })(context, next);
