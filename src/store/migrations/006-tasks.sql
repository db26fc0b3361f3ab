-- How a row that is due waits while later ones pass it: 'aside' until notBeforeMs, 'held' until the person writes.
ALTER TABLE outbox ADD COLUMN waits TEXT;
ALTER TABLE outbox ADD COLUMN slowUploads INTEGER NOT NULL DEFAULT 0;
-- It has failed on its way to someone, and now looks for the owner.
ALTER TABLE outbox ADD COLUMN passedOn INTEGER NOT NULL DEFAULT 0;
CREATE INDEX outbox_passed_on ON outbox (id) WHERE passedOn AND shownVersion = 0;
-- Set once the file is sent, where the platform may still report a failure.
ALTER TABLE unsent_files ADD COLUMN messageId TEXT;
CREATE INDEX unsent_files_by_receipt ON unsent_files (messageId) WHERE messageId IS NOT NULL;

-- WhatsApp kept its held messages itself. Of a file it had only Meta's id, which the outbox cannot send.
INSERT INTO outbox (channel, chat, kind, markdown, waits, error, createdMs)
SELECT 'whatsapp', parcel.value ->> 'to', 'report',
  coalesce(
    parcel.value ->> '$.content.text.body',
    'A file was waiting for you and must be asked for again: '
      || coalesce(parcel.value ->> '$.content.document.filename', parcel.value ->> '$.content.type')
  ),
  'held', 'It goes out when they write.', parcel.value ->> 'sentMs'
FROM json_each((SELECT value FROM state WHERE key = 'channel whatsapp undelivered')) AS parcel
WHERE parcel.value ->> 'failedTry' >= max(parcel.value ->> 'acceptedTry', 1) ORDER BY parcel.key;
DELETE FROM state WHERE key = 'channel whatsapp undelivered';

-- What each known person's message last said, to tell a real edit from an event that changes nothing.
CREATE TABLE message_versions (
  channel TEXT NOT NULL,
  chat TEXT NOT NULL,
  platformId TEXT NOT NULL,
  digest TEXT NOT NULL,
  addressed INTEGER NOT NULL,
  sentAtMs INTEGER NOT NULL,
  PRIMARY KEY (channel, chat, platformId)
) WITHOUT ROWID;

-- Only owners read its chat when it was written. It is not sent once others do.
ALTER TABLE outbox ADD COLUMN isPrivate INTEGER NOT NULL DEFAULT 0;
UPDATE outbox SET isPrivate = 1 WHERE shownVersion < version AND kind != 'message'
  AND sessionId IN (SELECT id FROM sessions WHERE audience = 'private');

-- What decides where a session may send data: the sources that it has read, the hosts and addresses that it was
-- given, and what an owner has said yes to.
CREATE TABLE session_facts (
  sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  kind TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (sessionId, kind, value)
) WITHOUT ROWID;
INSERT INTO session_facts SELECT id, 'read', 'outside' FROM sessions WHERE outside;

-- An entry that waits for an owner is searchable as outside text until then, however it is decided.
CREATE TRIGGER forget_unconfirmed AFTER UPDATE OF status ON changes WHEN old.kind = 'memory' AND old.status = 'pending' BEGIN
  DELETE FROM passages
  WHERE logId IS NULL AND audience = old.audience AND kind = 'document' AND source = 'unconfirmed memory ' || old.id;
END;

UPDATE jobs SET body = json_remove(json_set(body, '$.state', body -> '$.trail'), '$.trail');

ALTER TABLE inbox ADD COLUMN isWake INTEGER NOT NULL DEFAULT 0;

-- Work that outlives the turn which started it.
CREATE TABLE background_tasks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL,
  status TEXT NOT NULL DEFAULT 'running',
  title TEXT NOT NULL,
  origin TEXT NOT NULL, -- JSON
  start TEXT NOT NULL, -- JSON: the turn that it came from
  state TEXT NOT NULL, -- JSON: its kind's own
  parentId INTEGER, -- the task that it works for, and whose budget it shares
  attempts INTEGER NOT NULL DEFAULT 0, -- how often it has begun since it last made progress
  tokens INTEGER NOT NULL DEFAULT 0,
  usd REAL NOT NULL DEFAULT 0,
  maxTokens INTEGER,
  maxUsd REAL,
  how TEXT, -- a stored message on how it ended
  output TEXT NOT NULL DEFAULT '',
  startedMs INTEGER NOT NULL,
  deadlineMs INTEGER NOT NULL,
  endedMs INTEGER
);
CREATE INDEX background_tasks_running ON background_tasks (id) WHERE status = 'running';

-- Undoing a hand edit of memory goes by this reason's key, in the form of `toStored`.
UPDATE changes SET reason = char(30) || json_object('key', 'memory.editedByHand', 'template', reason, 'params', json('{}'))
WHERE kind = 'memory' AND reason = 'The file was edited outside Limpet.';

-- A job that was planned later than now has met a clock that was set back.
UPDATE jobs SET body = json_set(body, '$.plannedMs', coalesce((SELECT max(claimedMs) FROM job_runs WHERE job = name), 0));
CREATE INDEX jobs_planned ON jobs (body ->> '$.plannedMs');

-- How much of its limits a session's latest turn has used, so that a restart refills neither.
CREATE TABLE turn_use (
  sessionId TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  steps INTEGER NOT NULL,
  ms INTEGER NOT NULL
) WITHOUT ROWID;

-- What many log entries have in common, such as a prompt. It goes with the last of them.
CREATE TABLE log_parts (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, body TEXT NOT NULL);
ALTER TABLE log ADD COLUMN partId INTEGER;
CREATE INDEX log_by_part ON log (partId) WHERE partId IS NOT NULL;
CREATE TRIGGER forget_log_part AFTER DELETE ON log WHEN old.partId IS NOT NULL BEGIN
  DELETE FROM log_parts WHERE id = old.partId AND NOT EXISTS (SELECT 1 FROM log WHERE partId = old.partId);
END;

ALTER TABLE usage ADD COLUMN estimatedCalls INTEGER NOT NULL DEFAULT 0;

ALTER TABLE changes ADD COLUMN heldFor TEXT;
-- JSON: the edits that its latest approval, undo or redo really made, if they may differ from its own.
ALTER TABLE changes ADD COLUMN made TEXT;

-- For a search that names a date.
CREATE INDEX passages_by_time ON passages (atMs, audience);
-- The last entry of its log that a review has read.
ALTER TABLE sessions ADD COLUMN reviewedId INTEGER;

-- The job whose report it is.
ALTER TABLE outbox ADD COLUMN job TEXT;

-- Anything after these channels' names led to their one chat, and is now refused.
UPDATE jobs SET body = json_set(body, '$.spec.deliver', json((
  SELECT json_group_array(DISTINCT CASE
    WHEN value GLOB 'terminal:*' THEN 'terminal:local' WHEN value GLOB 'dashboard:*' THEN 'dashboard:local' ELSE value END)
  FROM json_each(body, '$.spec.deliver')
)));

-- A row for each host that a command, a download or a page of the browser had an answer from.
CREATE TABLE reached_hosts (
  sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  taskId INTEGER,
  host TEXT NOT NULL,
  atMs INTEGER NOT NULL
);
CREATE INDEX reached_hosts_session ON reached_hosts (sessionId);
CREATE INDEX reached_hosts_task ON reached_hosts (taskId) WHERE taskId IS NOT NULL;
