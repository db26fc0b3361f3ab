import type { App, Feature, OpenFeature } from "../../app/feature.ts";
import { openJobs } from "../jobs/open.ts";
import { openMemory } from "../memory/open.ts";
import { openSkills } from "../skills/open.ts";
import { removeCopiesOnceApproved } from "./copies.ts";
import { Learning } from "./learning.ts";

export const learning: Feature = { open: openLearning };

function openLearning(app: App): OpenFeature {
  const [{ skills }, { memory }, { jobs }] = [app.use(openSkills), app.use(openMemory), app.use(openJobs)];
  app.store.journey.on("approved", (change) => removeCopiesOnceApproved({ ...app, memory, skills }, change));
  return {
    start({ signal, sender, chatOnly }) {
      const learning = new Learning({ ...app, skills, memory, jobs, signal });
      app.events.on("turnEnded", (turn) => learning.turnEnded(turn, () => sender.wake(turn.origin)));
      skills.ratings.on("rated", (sessionId, score, origin) =>
        learning.rated(sessionId, score, origin, () => sender.wake(origin)),
      );
      app.events.on("sessionEnded", (sessionId) => learning.sessionEnded(sessionId));
      if (!chatOnly) void learning.run();
    },
  };
}
