CREATE TABLE jobs (
  name TEXT PRIMARY KEY COLLATE NOCASE,
  nextRunMs INTEGER, -- the first slot that no run has claimed; null once there is none
  paused TEXT, -- why
  light INTEGER NOT NULL, -- a plain reminder, which waits for no other job
  body TEXT NOT NULL -- JSON
);
CREATE INDEX jobs_due ON jobs (nextRunMs) WHERE paused IS NULL;

-- A run with a slot claims that slot and all later ones up to claimedMs. History outlives its job.
CREATE TABLE job_runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  job TEXT NOT NULL COLLATE NOCASE,
  cause TEXT NOT NULL,
  slotMs INTEGER,
  claimedMs INTEGER NOT NULL,
  payload TEXT,
  status TEXT NOT NULL,
  late INTEGER NOT NULL DEFAULT 0,
  acted INTEGER NOT NULL DEFAULT 0, -- it has begun a command or a tool call, so it must not be repeated
  startedMs INTEGER,
  endedMs INTEGER,
  report TEXT,
  problem TEXT,
  sessionId TEXT,
  posts TEXT NOT NULL DEFAULT '[]' -- JSON
);
CREATE INDEX job_runs_by_job ON job_runs (job, id);
CREATE INDEX job_runs_open ON job_runs (job) WHERE endedMs IS NULL;
