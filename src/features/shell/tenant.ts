import type { Reach } from "../../access/reach.ts";
import type { Run } from "../../agent/tool.ts";
import type { Audience, Origin } from "../../store/origin.ts";
import type { Task, TaskContext } from "../tasks/task.ts";

/** For whom a command runs, which decides its working folder, its rights and its lasting sandbox. */
export interface Tenant {
  /** Who may come to read the result. */
  audience: Audience;
  origin?: Origin;
  /** The name of the job that it is part of. */
  job?: string;
  /** Variables that an owner has given this job, whoever reads its reports. */
  secrets?: string[];
  /** The run that waits for it. A job's script and a background command have none. */
  run?: Run;
  /** Where it has no run: which hosts are named for it, and what takes the outside mark. */
  reach?: Reach;
  /** The task of a background command, with its way to get a yes. */
  task?: Task & Pick<TaskContext, "approve">;
}

export function tenantOf(run: Run): Tenant {
  const { origin, job } = run;
  return { audience: origin.audience, origin, job: job?.name, secrets: job?.secrets, run };
}
