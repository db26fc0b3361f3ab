import { Conversation } from "../agent/conversation.ts";
import type { Outcome } from "../agent/run.ts";
import { holdsCallMarkup, withoutSilence } from "../agent/wording.ts";
import { ModelError } from "../models/types.ts";
import { type InboxItem, replyTargetOf } from "../store/inbox.ts";
import type { Core } from "./core.ts";

/** Less may be the start of a word that asks for silence. */
const LEAST_CHARS = 14;
/** If the text ends in no more of a secret's start than this, the likeness is chance. */
const CHANCE_CHARS = 3;
const CUT_OFF = "[This reply was cut off here.]";

/** Keeps the answer so far, in the chat and for the model, and notes in the log why there is no more. */
export function recordUnanswered(core: Core, item: InboxItem, outcome: Outcome, unfinished = ""): void {
  const { store, settings, outbox, people } = core;
  const { sessionId, error, notice } = outcome;
  if (!store.sessions.get(sessionId)) return;
  const [whole, safe] = [settings.secrets.mask(unfinished), settings.secrets.maskPartial(unfinished)];
  const text = withoutSilence(whole.length - safe.length > CHANCE_CHARS ? safe : whole).trimEnd();
  const isWithdrawn =
    (error instanceof ModelError && error.failure === "refused") || !people.isStillAllowed(item.origin);
  if (text.length >= LEAST_CHARS && !isWithdrawn && !holdsCallMarkup(text)) {
    if (!outbox.finishDraft(item, "reply", text))
      outbox.post({ to: item.origin, kind: "reply", markdown: text, replyTo: replyTargetOf(item), sessionId });
    const conversation = new Conversation(store.sessions, sessionId);
    // At a limit, the model's own account has closed the turn.
    if (conversation.answer() === undefined)
      conversation.append({ type: "assistant", text: `${text}\n\n${CUT_OFF}`, calls: [] });
  }
  if (notice) store.sessions.append(sessionId, { type: "unanswered", notice: settings.secrets.mask(String(notice)) });
}
