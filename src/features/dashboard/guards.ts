import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import { say } from "./messages.ts";
import { bearsToken, type TokenKind } from "./tokens.ts";

export class HttpError extends UserError {
  constructor(
    readonly status: ContentfulStatusCode,
    text: Message,
  ) {
    super(text);
  }
}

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
      throw new HttpError(403, say.unlistedHost({ hostname }));
    const origin = context.req.header("origin");
    const from = URL.parse(origin ?? "");
    // A proxy may replace the Host header, and leaves Origin as it is.
    if (origin && from?.host !== host && !allowed_hosts.includes(from?.hostname ?? ""))
      throw new HttpError(403, say.otherSite({ origin }));
    return next();
  };

export const needsToken =
  (settings: Settings, ...kinds: TokenKind[]): MiddlewareHandler =>
  async (context, next) => {
    for (const kind of kinds) if (await bearsToken(settings, kind, context.req.header("authorization"))) return next();
    context.header("www-authenticate", "Bearer");
    const command = kinds.includes("trigger") ? "limpet dashboard --trigger" : "limpet dashboard";
    throw new HttpError(401, say.needsToken({ command }));
  };

export const bodyUpTo =
  (limitMb: () => number, refusal = (): Message => say.tooLarge({ megabytes: limitMb() })): MiddlewareHandler =>
  (context, next) =>
    bodyLimit({
      maxSize: limitMb() * 1024 * 1024,
      onError() {
        // The rest of the body is never read, so the connection cannot carry another request.
        context.header("connection", "close");
        throw new HttpError(413, refusal());
      },
    })(context, next);
