import { withDeadline } from "../../src/base/abort.ts";
import { ChannelError, type Inbound, type MessageKind, type Outgoing } from "../contract.ts";
import { isPassingStatus, tooSlow, unreachable } from "../http.ts";
import { isSlack, type SlackSettings } from "./api.ts";
import { say } from "./messages.ts";

const ADDRESS_LIFE_MS = 30 * 60_000;
const CALL_MS = 30_000;
const ANSWERS: MessageKind[] = ["reply", "notice", "approval"];

/** Stands for the id of such an answer, which has none and cannot be changed. */
export const EPHEMERAL = "ephemeral";

/**
 * Answers to commands that were given where the bot may not post. They go to the command's `response_url`, and only
 * its sender sees them. That address is a secret, so a restart forgets it.
 */
export class SlashReplies {
  readonly #open = new Set<{ id: string; chat: string; url: string }>();

  constructor(private readonly settings: SlackSettings) {}

  expect({ id, chat }: Inbound, url: string): void {
    if (!isSlack(url, this.settings)) return;
    const request = { id, chat, url };
    this.#open.add(request);
    setTimeout(() => this.#open.delete(request), ADDRESS_LIFE_MS).unref();
  }

  /** An address takes five posts, so previews get none. Only a first chunk names what it answers. */
  addressFor(chat: string, { replyTo, kind, draft }: Outgoing): string | undefined {
    if (draft || !ANSWERS.includes(kind)) return undefined;
    return [...this.#open].findLast((request) => request.chat === chat && (replyTo ?? request.id) === request.id)?.url;
  }

  async post(url: string, content: object, signal: AbortSignal): Promise<string> {
    const body = JSON.stringify({ ...content, response_type: "ephemeral", replace_original: false });
    const { ok, status } = await withDeadline(signal, CALL_MS, tooSlow, async (signal) => {
      const headers = { "content-type": "application/json" };
      const response = await fetch(url, { method: "POST", headers, body, signal });
      await response.body?.cancel();
      return response;
    }).catch((error) => Promise.reject(unreachable("Slack", error)));
    if (ok) return EPHEMERAL;
    const failure = isPassingStatus(status) ? "transient" : "permanent";
    throw new ChannelError(failure, say.answerRefused({ status }));
  }
}
