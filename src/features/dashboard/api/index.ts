import type { Chat } from "../chat.ts";
import type { DashboardContext } from "../context.ts";
import { browserApi } from "./browser.ts";
import { filesApi } from "./files.ts";
import { jobsApi } from "./jobs.ts";
import { learningApi } from "./learning.ts";
import { overviewApi } from "./overview.ts";
import { id, procedure } from "./procedure.ts";
import { secretsApi } from "./secrets.ts";
import { sessionsApi } from "./sessions.ts";
import { settingsApi } from "./settings.ts";
import { tasksApi } from "./tasks.ts";

export const openApi = (context: DashboardContext, chat: Chat) => ({
  chat: procedure({ cursor: id.optional() }, ({ cursor }) => chat.history(cursor)),
  latestMessage: procedure({}, () => chat.latestId()),
  ...overviewApi(context),
  ...sessionsApi(context),
  ...browserApi(context),
  ...learningApi(context),
  ...jobsApi(context),
  ...tasksApi(context),
  ...filesApi(context),
  ...settingsApi(context),
  ...secretsApi(context),
});

/** The page takes its types from here, so the two cannot drift apart. */
export type Api = ReturnType<typeof openApi>;
