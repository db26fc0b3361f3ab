import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("update", {
  restart: "Restart Limpet",
  restarting: "Restarting. What you send meanwhile is answered afterwards.",
  restarted: "Limpet has restarted.",
  unsupervised: [
    "Nothing would start Limpet again, so it keeps running.",
    "Restart it where it runs, or run `limpet service install`.",
  ],

  inImage:
    "This Limpet runs from an image. In the clone that it was built from, run:\n  docker compose exec limpet limpet backup /data\n  git pull\n  docker compose build --pull\n  docker compose up -d",
  fromPackage:
    "This Limpet was installed from a package. Get the new tarball, or make it with `npm ci && npm pack` in a clone, and run:\n  limpet backup\n  limpet service stop\n  npm install -g ./limpet-VERSION.tgz\n  limpet service install",
  upToDate: "Limpet is up to date.",
  found: "{commits, plural, one {# new commit} other {# new commits}}. The latest: {subject}",
  unbuilt: "The clone is up to date, but Limpet was built from another commit.",
  howToUpdate: "`limpet update` installs it.",
  alreadyUpdating: "Another `limpet update` is running.",
  noUpstream: ["{folder} is not on a branch that follows a remote one.", "Switch to one, as with `git switch main`."],
  diverged: ["{folder} has commits of its own.", "Run `git pull --rebase` there, and then `limpet update` again."],
  changed: ["{folder} has changes that are not committed.", "Commit or undo them, and run `limpet update` again."],
  stepFailed: "`{command}` failed.\n{output}",
  notInstalled: "{program} is not installed.",

  building: "Building the new version beside this one.",
  backedUp: "Saved a backup to {file}.",
  proving: "Trying the new version on a copy of the home.",
  proofFailed: "The new version failed on a copy of {home}: {problem}",
  noAnswer: "a message was not answered. {said}",
  abandoned: "{problem}\nThe update was given up. The old version is still in place, and was not stopped.",
  switched: "Switched to {commit}.",
  running: "The gateway of {home} runs the new version.",
  restartYourself:
    "The gateway of {home} still runs the old version, since no service would start it again. Restart it.",
  notBack:
    "The gateway of {home} has not come back. `limpet service status` says how to see why, and docs/running.md how to go back to {commit}.",
});
