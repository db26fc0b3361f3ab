-- The session that a subagent, a review or a memory flush worked for, and with which it is deleted.
ALTER TABLE sessions ADD COLUMN parentId TEXT;
CREATE INDEX sessions_by_parent ON sessions (parentId) WHERE parentId IS NOT NULL;
