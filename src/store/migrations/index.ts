import conversations from "./001-conversations.sql";
import memory from "./002-memory.sql";
import skills from "./003-skills.sql";
import jobs from "./004-jobs.sql";
import parents from "./005-parents.sql";
import tasks from "./006-tasks.sql";

/** A database's format version is the number of these that it has had. A released one is never edited. */
export const migrations: string[] = [conversations, memory, skills, jobs, parents, tasks];
