import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("settings", {
  newSecret: "Save a new secret for {subject} in .env. Undo does not bring the old one back.",
  set: "Set {key}",
  reset: "Reset {key}",
  unchanged: "{subject} is like that already.",
  backendFails: "Nothing was changed. {problem}. {fix}",
  modelFails:
    'Nothing was changed, since that model does not answer: {problem} If several values belong together, set "model" as a whole.',
  remove: "Remove {path}",
  write: "Write {path}{isHook, select, true {, which runs outside the sandbox} other {}}",
  askToChange: "I would like to change how I am set up, which always needs your yes. {summary}.",
  askInProfile: 'I would like to change the profile "{profile}", which always needs your yes. {summary}.',
  makeProfile: 'Make a second assistant, "{name}", with this one\'s model and key and nothing else of it',
  undo: "Undo change {id}: {summary}",
  create: "Create {folder}",
});
