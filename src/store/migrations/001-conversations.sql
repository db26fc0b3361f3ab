-- Small values: channels' cursors, pairing codes, notices already given.
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- A row outlives its content, so that a redelivery is still recognised.
CREATE TABLE inbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  channel TEXT NOT NULL,
  chat TEXT NOT NULL,
  platformId TEXT NOT NULL,
  lane TEXT NOT NULL,
  content TEXT, -- JSON; null once answered
  sessionId TEXT, -- set once the message is in that session's log
  attempts INTEGER NOT NULL DEFAULT 0,
  receivedMs INTEGER NOT NULL,
  UNIQUE (channel, chat, platformId)
);
CREATE INDEX inbox_open ON inbox (lane, id) WHERE content IS NOT NULL;

-- The last talk in each group that was not meant for the bot.
CREATE TABLE overheard (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  address TEXT NOT NULL,
  platformId TEXT NOT NULL,
  speaker TEXT NOT NULL,
  text TEXT NOT NULL,
  atMs INTEGER NOT NULL,
  UNIQUE (address, platformId)
);

-- A queue of messages that share a session: a direct chat, a thread, or one person in a group.
CREATE TABLE lanes (
  key TEXT PRIMARY KEY,
  address TEXT NOT NULL,
  sessionId TEXT REFERENCES sessions ON DELETE SET NULL,
  seenReportId INTEGER NOT NULL DEFAULT 0,
  seenTalkId INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX lanes_by_address ON lanes (address);
CREATE INDEX lanes_by_session ON lanes (sessionId);

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  origin TEXT NOT NULL, -- JSON
  audience TEXT NOT NULL,
  title TEXT,
  summary TEXT,
  rating INTEGER,
  outside INTEGER NOT NULL DEFAULT 0,
  liveFrom INTEGER NOT NULL DEFAULT 0, -- entries before this one have been summarised
  startedMs INTEGER NOT NULL,
  updatedMs INTEGER NOT NULL,
  endedMs INTEGER
);
CREATE INDEX sessions_by_time ON sessions (updatedMs);

CREATE TABLE log (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  type TEXT NOT NULL,
  body TEXT NOT NULL, -- JSON
  atMs INTEGER NOT NULL
);
CREATE INDEX log_by_session ON log (sessionId, id);

-- What a chat should show. A row is due while the platform shows an older version of it.
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  channel TEXT NOT NULL,
  chat TEXT NOT NULL,
  thread TEXT,
  kind TEXT NOT NULL,
  markdown TEXT NOT NULL,
  buttons TEXT, -- JSON
  replyTo TEXT,
  sessionId TEXT,
  outside INTEGER NOT NULL DEFAULT 0,
  draftOf INTEGER, -- the inbox row whose turn is still writing this
  version INTEGER NOT NULL DEFAULT 1,
  shownVersion INTEGER NOT NULL DEFAULT 0,
  attempts INTEGER NOT NULL DEFAULT 0,
  notBeforeMs INTEGER NOT NULL DEFAULT 0,
  error TEXT,
  failed INTEGER NOT NULL DEFAULT 0,
  createdMs INTEGER NOT NULL
);
CREATE INDEX outbox_due ON outbox (channel, chat) WHERE shownVersion < version AND NOT failed;
CREATE INDEX outbox_drafts ON outbox (draftOf) WHERE draftOf IS NOT NULL;
CREATE INDEX outbox_local ON outbox (id) WHERE channel IN ('terminal', 'dashboard');
CREATE INDEX outbox_failed ON outbox (id) WHERE failed;
CREATE INDEX outbox_reports ON outbox (channel, chat, id) WHERE kind IN ('report', 'message');

CREATE TABLE receipts (
  outboxId INTEGER NOT NULL REFERENCES outbox ON DELETE CASCADE,
  position INTEGER NOT NULL,
  messageId TEXT NOT NULL,
  digest TEXT NOT NULL,
  PRIMARY KEY (outboxId, position)
) WITHOUT ROWID;
CREATE INDEX receipts_by_message ON receipts (messageId);

CREATE TABLE unsent_files (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  outboxId INTEGER NOT NULL REFERENCES outbox ON DELETE CASCADE,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  data BLOB NOT NULL
);
CREATE INDEX unsent_files_by_message ON unsent_files (outboxId);

CREATE TABLE approvals (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE, -- names one call and its exact action
  channel TEXT NOT NULL,
  chat TEXT NOT NULL,
  thread TEXT,
  reason TEXT NOT NULL,
  action TEXT NOT NULL,
  offersAlways INTEGER NOT NULL,
  answer TEXT,
  outboxId INTEGER,
  expiresMs INTEGER NOT NULL
);

CREATE TABLE usage (
  day TEXT NOT NULL,
  chat TEXT NOT NULL,
  job TEXT NOT NULL,
  model TEXT NOT NULL,
  calls INTEGER NOT NULL,
  unpricedCalls INTEGER NOT NULL,
  inputTokens INTEGER NOT NULL,
  cachedTokens INTEGER NOT NULL,
  outputTokens INTEGER NOT NULL,
  usd REAL NOT NULL,
  PRIMARY KEY (day, chat, job, model)
) WITHOUT ROWID;

-- Running totals, so that checking a cap reads one row. The payer is a guest, or '' for everyone.
CREATE TABLE spend (
  day TEXT NOT NULL,
  payer TEXT NOT NULL,
  tokens INTEGER NOT NULL,
  usd REAL NOT NULL,
  PRIMARY KEY (day, payer)
) WITHOUT ROWID;
