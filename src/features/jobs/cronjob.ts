import * as z from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";

/** Small models send an empty string for an argument that they mean to leave out. */
const optional = (description?: string) =>
  (description ? z.string().describe(description) : z.string())
    .transform((text) => text.trim() || undefined)
    .optional();

const input = z.object({
  action: z.enum(["create", "list", "update", "pause", "resume", "run", "remove"]),
  name: optional(),
  schedule: optional('once: "in 20m" or local time "2030-03-14T09:30"; repeating: "every 2h" or cron "0 9 * * 1-5"'),
  reminder: optional("text to send as is"),
  prompt: optional("or: a self-contained task to do then"),
  script: optional("or: a command whose output is sent; with prompt, that runs on new output"),
  deliver: optional("address; default this chat"),
  timezone: optional(),
  commands: z.array(z.string()).optional().describe("to approve in advance"),
});

export type JobRequest = z.output<typeof input>;

/** The rules lie in the scheduler, above the tools. */
export type JobDesk = Required<Pick<Tool<JobRequest>, "approval">> & { perform: Tool<JobRequest>["run"] };

export const cronjobTool = (desk: JobDesk) =>
  defineTool({
    name: "cronjob",
    description: "Reminders and scheduled tasks. Tell the user the schedule, time zone and next runs that it returns.",
    input,
    runs: ["chat"],
    guests: true,
    approval: (request, run) => desk.approval(request, run),
    run: (request, run) => desk.perform(request, run),
  });
