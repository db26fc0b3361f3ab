// Checks a change to Limpet itself and says what it would do, for the tool and the dashboard alike.

import type { App } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { joined, type Message, masked, type Text, toMessage } from "../../base/messages.ts";
import { parseKey, parseValue } from "../../config/edit.ts";
import { requireKnownKey } from "../../config/keys.ts";
import { isSecretKey } from "../../config/known-secrets.ts";
import { cautionsAbout } from "../../config/load.ts";
import { readSources, updateSources } from "../../config/sources.ts";
import { diffOf, type Edit } from "../../store/journey.ts";
import { say } from "./messages.ts";
import { pathFrom } from "./profiles.ts";
import { type Trial, trialOf } from "./trial.ts";

/** A change that has been checked and not yet made. */
export interface Plan {
  summary: Message;
  shown: Text;
  trial?: Trial;
  /** Returns what came of it, for the model. */
  make(by: { sessionId?: string; reason?: Message }): string;
}

export const needsRestart = (key: string): boolean => /^dashboard($|\.(enabled|port|host)$)/.test(key);

export function planEdit(
  { store }: App,
  change: { kind: string; subject: string; summary: Message },
  edit: Edit,
  saveSecret?: () => void,
): Plan {
  const { subject, summary } = change;
  if (edit.before === edit.after && !saveSecret) throw new UserError(say.unchanged({ subject }));
  return {
    summary,
    shown: joined([diffOf([edit]), saveSecret && say.newSecret({ subject })], ""),
    make({ sessionId, reason }) {
      saveSecret?.();
      const { id } = store.journey.apply({ ...change, audience: "private", edits: [edit], sessionId, reason });
      const when = needsRestart(subject) ? "at the next restart" : "now";
      return `Done, and in force ${when}. To take it back: undo with id ${id}, or \`limpet undo ${id}\`.`;
    },
  };
}

/** Without a value, the key goes back to its default. `settings` may be a profile's. */
export function planSetting(app: App, key: string, given: unknown, settings = app.settings): Plan {
  const { home } = settings;
  const path = parseKey(key);
  requireKnownKey(settings.rules, path);
  const value = typeof given === "string" && !isSecretKey(path) ? parseValue(given) : given;
  const [now, next] = [readSources(home), settings.preview([[path, value]])];
  // A secret goes to .env, which the journey never records.
  const withSecret = () => ({ ...readSources(home), env: settings.preview([[path, value]]).env });
  const saveSecret = next.env === now.env ? undefined : () => updateSources(home, withSecret);
  const edit = { path: pathFrom(app.settings.home, settings, "config.yaml"), before: now.yaml, after: next.yaml };
  const summary = given === undefined ? say.reset({ key }) : say.set({ key });
  const { shown, make } = planEdit(app, { kind: "settings", subject: key, summary }, edit, saveSecret);
  const cautions = cautionsAbout(path, home, next, settings.rules).map(({ message }) => message);
  const trial = trialOf({ ...app, settings }, next);
  return {
    summary,
    shown: joined([masked(toMessage(shown), settings.secrets.mask), ...cautions]),
    make: (by) => [make(by), ...cautions].join("\n"),
    trial,
  };
}
