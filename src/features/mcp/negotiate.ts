// Which revision and transport a server speaks. Revision 2026-07-28 opens with `server/discover`, older ones with a handshake.
import {
  Client,
  OAuthError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import type { McpServerSettings } from "./settings.ts";

/** `discover` goes on to the handshake by itself if the server says that it does not know the method. */
export type Opening = "discover" | "handshake" | "sse";

/** How a server of the older SSE transport answers a POST. */
const NOT_STREAMABLE = [400, 404, 405];

export const newClient = (opening: Opening, discoverMs?: number): Client =>
  new Client(
    { name: "limpet", version: "1" },
    { versionNegotiation: { mode: opening === "discover" ? "auto" : "legacy", probe: { timeoutMs: discoverMs } } },
  );

/** Calls `connect` with each opening that the failure before it suggests, until one works. */
export async function negotiate(
  config: McpServerSettings,
  connect: (opening: Opening) => Promise<void>,
): Promise<void> {
  // Many older programs exit or fall silent if anything comes before the handshake, while a newer one only refuses it.
  if (config.command)
    return connect("handshake").catch((error) => {
      if (!(error instanceof ProtocolError)) throw error;
      return connect("discover");
    });
  if (config.transport === "sse") return connect("sse");
  try {
    await connect("discover").catch((error) => {
      if (!mishandledDiscovery(error)) throw error;
      return connect("handshake");
    });
  } catch (error) {
    if (!NOT_STREAMABLE.includes(statusOf(error) ?? 0)) throw error;
    await connect("sse").catch((second) => {
      throw second instanceof SseError && second.code !== 401 ? error : second;
    });
  }
}

/** The HTTP status behind a failure. A login that cannot be renewed counts as 401. */
export function statusOf(error: unknown): number | undefined {
  if (error instanceof UnauthorizedError || error instanceof OAuthError) return 401;
  if (error instanceof SseError) return error.code;
  return error instanceof SdkHttpError ? error.status : undefined;
}

export const isTimeout = (error: unknown): boolean =>
  error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;

/** Some older servers answer an unknown method with a 500, an empty body or not at all. A TypeError is the network's. */
const mishandledDiscovery = (error: unknown): boolean =>
  isTimeout(error) ||
  (error instanceof SdkError &&
    error.code === SdkErrorCode.EraNegotiationFailed &&
    !(error.cause instanceof TypeError));
