import { withDeadline } from "../../src/base/abort.ts";
import { ChannelError, type Inbound, type MessageKind, type Outgoing } from "../contract.ts";
import { isPassingStatus, tooSlow, unreachable } from "../http.ts";

const ADDRESS_LIFE_MS = 30 * 60_000;
const UNASKED: MessageKind[] = ["report", "message", "alert"];
const CALL_MS = 30_000;

interface Request {
  chat: string;
  url: string;
  /** The `Outgoing.key` of each chunk that was posted. */
  posted: Set<string>;
}

/**
 * Answers to commands that were given where the bot may not post. They go to the command's `response_url`, and only
 * its sender sees them. That address is a secret, so a restart forgets it.
 */
export class SlashReplies {
  readonly #requests = new Map<string, Request>();

  constructor(private readonly isSlack: (address: string) => boolean) {}

  expect({ id: inboundId, chat }: Inbound, url: string): void {
    if (this.#requests.has(inboundId) || !this.isSlack(url)) return;
    this.#requests.set(inboundId, { chat, url, posted: new Set() });
    setTimeout(() => this.#requests.delete(inboundId), ADDRESS_LIFE_MS).unref();
  }

  /** An id for a message that answers such a command, if this one does. Only a first chunk names what it answers. */
  idFor(chat: string, { replyTo, kind, key }: Outgoing): string | undefined {
    const [inboundId] =
      [...this.#requests].findLast(([id, each]) => each.chat === chat && (replyTo ?? id) === id) ?? [];
    return inboundId && !UNASKED.includes(kind) ? `${inboundId} ${key}` : undefined;
  }

  isOwn = (id: string): boolean => id.includes(" ");

  /** An address takes five posts, so previews and progress lines are left out, and a chunk is posted once. */
  async show(id: string, { draft, kind }: Outgoing, content: object, signal: AbortSignal): Promise<void> {
    const [inboundId = "", key = ""] = id.split(" ");
    const request = this.#requests.get(inboundId);
    if (draft || kind === "progress" || request?.posted.has(key)) return;
    if (!request) throw new ChannelError("permanent", "Slack no longer takes an answer to that command.");
    const body = JSON.stringify({ ...content, response_type: "ephemeral", replace_original: false });
    const { ok, status } = await withDeadline(signal, CALL_MS, tooSlow, async (signal) => {
      const headers = { "content-type": "application/json" };
      const response = await fetch(request.url, { method: "POST", headers, body, signal });
      await response.body?.cancel();
      return response;
    }).catch((error) => Promise.reject(unreachable("Slack", error)));
    const failure = isPassingStatus(status) ? "transient" : "permanent";
    if (!ok) throw new ChannelError(failure, `Slack refused the answer to a command (HTTP ${status}).`);
    request.posted.add(key);
  }
}
