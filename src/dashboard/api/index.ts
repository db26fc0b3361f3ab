import type { Chat } from "../chat.ts";
import type { DashboardParts } from "../parts.ts";
import { jobsApi } from "./jobs.ts";
import { learningApi } from "./learning.ts";
import { overviewApi } from "./overview.ts";
import { id, procedure } from "./procedure.ts";
import { sessionsApi } from "./sessions.ts";

export const openApi = (parts: DashboardParts, chat: Chat) => ({
  chat: procedure({ cursor: id.optional() }, ({ cursor }) => chat.history(cursor)),
  ...overviewApi(parts),
  ...sessionsApi(parts),
  ...learningApi(parts),
  ...jobsApi(parts),
});

/** The page takes its types from here, so the two cannot drift apart. */
export type Api = ReturnType<typeof openApi>;
