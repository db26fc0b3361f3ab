-- The last known content of each skill that Limpet wrote. A row outlives its skill, which an undo may bring back.
CREATE TABLE learned_skills (
  name TEXT PRIMARY KEY,
  folder TEXT NOT NULL, -- relative to the home
  files TEXT NOT NULL, -- JSON
  changedMs REAL NOT NULL, -- of its SKILL.md when the copy was made; 0 if it had none
  sinceId INTEGER NOT NULL -- the change that created it
);

CREATE TABLE skill_uses (
  name TEXT NOT NULL,
  sessionId TEXT NOT NULL,
  atMs INTEGER NOT NULL,
  PRIMARY KEY (name, sessionId)
) WITHOUT ROWID;

-- Each owner's turn that used tools: what the triggers of a review count.
CREATE TABLE tasks (
  id INTEGER PRIMARY KEY,
  sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  shape TEXT, -- the same for two turns that followed one procedure
  unreviewedCalls INTEGER NOT NULL
);
CREATE INDEX tasks_by_session ON tasks (sessionId);
CREATE INDEX tasks_by_shape ON tasks (shape) WHERE shape IS NOT NULL;

-- A row stays until its review has ended, so that a restart loses no lesson.
CREATE TABLE due_reviews (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  sessionId TEXT NOT NULL UNIQUE REFERENCES sessions ON DELETE CASCADE,
  reason TEXT NOT NULL,
  origin TEXT NOT NULL, -- JSON
  model TEXT
);
