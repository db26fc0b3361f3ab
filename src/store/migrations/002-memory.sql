-- The journey: every change that Limpet made to itself, or noticed.
CREATE TABLE changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  atMs INTEGER NOT NULL,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  summary TEXT NOT NULL,
  reason TEXT,
  sessionId TEXT,
  audience TEXT NOT NULL,
  status TEXT NOT NULL,
  edits TEXT NOT NULL -- JSON
);
CREATE INDEX changes_by_subject ON changes (kind, subject);
CREATE INDEX changes_pending ON changes (id) WHERE status = 'pending';

-- Each memory file as it was last seen, so that an edit from outside is noticed.
CREATE TABLE memory_files (
  audience TEXT NOT NULL,
  target TEXT NOT NULL,
  text TEXT NOT NULL,
  PRIMARY KEY (audience, target)
) WITHOUT ROWID;

-- All that can be searched. A row is never changed, so that the index can follow the ids.
CREATE TABLE passages (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  audience TEXT NOT NULL,
  kind TEXT NOT NULL,
  source TEXT, -- the file or document that it is from
  sessionId TEXT REFERENCES sessions ON DELETE CASCADE,
  logId INTEGER,
  text TEXT, -- null for a message, whose text is in the log
  outside INTEGER NOT NULL DEFAULT 0,
  atMs INTEGER NOT NULL
);
CREATE INDEX passages_by_session ON passages (sessionId);
CREATE INDEX passages_kept ON passages (audience, kind, source, text COLLATE NOCASE) WHERE logId IS NULL;

CREATE VIEW passage_texts AS
  SELECT p.id, p.audience, p.kind, p.source, p.sessionId, p.logId, p.atMs,
    p.outside OR coalesce(s.outside, 0) AS outside,
    coalesce(p.text, log.body ->> 'said', log.body ->> 'text', '') AS text
  FROM passages p LEFT JOIN log ON log.id = p.logId LEFT JOIN sessions s ON s.id = p.sessionId;

CREATE VIRTUAL TABLE passage_index USING fts5 (
  words, audience, content = '', contentless_delete = 1, tokenize = "porter unicode61 categories 'L* N* M*'"
);

CREATE TRIGGER unindex_passage AFTER DELETE ON passages BEGIN
  DELETE FROM passage_index WHERE rowid = old.id;
END;

CREATE TRIGGER describe_new_session AFTER INSERT ON sessions WHEN coalesce(new.title, new.summary) IS NOT NULL BEGIN
  UPDATE sessions SET title = title WHERE id = new.id;
END;

CREATE TRIGGER describe_session AFTER UPDATE OF title, summary ON sessions BEGIN
  DELETE FROM passages WHERE sessionId = new.id AND kind = 'summary';
  INSERT INTO passages (audience, kind, sessionId, text, atMs)
    SELECT new.audience, 'summary', new.id, trim(printf('%s%s%s', new.title, char(10), new.summary), char(10)), new.updatedMs
    WHERE coalesce(new.title, new.summary) IS NOT NULL;
END;

CREATE TABLE vectors (
  passageId INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
  audience TEXT NOT NULL,
  vector BLOB NOT NULL -- a signed byte for each dimension
);
CREATE INDEX vectors_by_audience ON vectors (audience);
