-- +goose Up

-- A question goes with its workspace, conversation or server. The built-in server has no row, and a call by hand no conversation.
-- The owner is the slot of the process that will act on the answer, or 0 while the question is paused.
CREATE TABLE questions (
	id TEXT PRIMARY KEY,
	workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
	conversation TEXT REFERENCES conversations ON DELETE CASCADE,
	server_id TEXT REFERENCES servers ON DELETE CASCADE,
	outlives_owner INTEGER NOT NULL,
	owner INTEGER NOT NULL,
	taken INTEGER NOT NULL DEFAULT 0,
	answer BLOB,
	document BLOB NOT NULL
) STRICT;

-- Whether a call has an effect. Its class does not say, since the user may have lowered that.
ALTER TABLE records ADD COLUMN effect INTEGER NOT NULL DEFAULT 0;
UPDATE records SET effect = 1 WHERE kind = 'call' AND class NOT IN ('', 'read_only', 'sensitive_read');

-- The few things that a conversation must remember without reading its results.
CREATE TABLE notes (conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, kind TEXT NOT NULL, body BLOB NOT NULL) STRICT;
CREATE INDEX notes_by_conversation ON notes (conversation, kind);

-- Format 1 left the names of attachments out of the text that a search finds. An entry of the index is removed
-- by repeating what was put in, so these expressions are those of index.go.
CREATE TEMP TABLE with_names AS SELECT * FROM (
	SELECT messages.id, 'w' || hex(workspace) AS facets, text AS old, messages.id <= (SELECT indexed_message FROM profile) AS is_indexed,
		text || (SELECT group_concat(char(10) || (value ->> 'name'), '') FROM json_each(CAST(body AS TEXT), '$.attached')) AS new
	FROM messages CROSS JOIN conversations ON conversations.id = conversation WHERE role = 'user' AND json_valid(CAST(body AS TEXT))
) WHERE new IS NOT NULL;
INSERT INTO message_search (message_search, rowid, facets, words)
	SELECT 'delete', id, facets, searchable(CAST(old AS BLOB)) FROM with_names WHERE is_indexed AND old <> '' ORDER BY id;
INSERT INTO message_search (rowid, facets, words)
	SELECT id, facets, searchable(CAST(new AS BLOB)) FROM with_names WHERE is_indexed ORDER BY id;
UPDATE messages SET text = new FROM with_names WHERE with_names.id = messages.id;
DROP TABLE with_names;

-- Format 1 kept private values only in the results that had any secrets, and revealed ones only in the user's messages.
INSERT INTO notes SELECT conversation, 'private_result', CAST(call_id AS BLOB) FROM results
	WHERE start = 0 AND instr(piece, CAST('"sealed":"' AS BLOB)) AND conversation IN (SELECT id FROM conversations);
INSERT INTO notes SELECT conversation, 'revelation', CAST(text AS BLOB) FROM messages
	WHERE role = 'user' AND instr(text, '[masked.') AND conversation IN (SELECT id FROM conversations);

-- A reviewed skill or AGENTS.md, and its pinned files. One that came from a server goes with that server.
CREATE TABLE skills (
	id TEXT PRIMARY KEY,
	workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
	server_id TEXT REFERENCES servers ON DELETE CASCADE,
	document TEXT NOT NULL
) STRICT;
CREATE TABLE skill_files (
	skill TEXT REFERENCES skills ON DELETE CASCADE,
	path TEXT,
	executable INTEGER NOT NULL,
	content BLOB NOT NULL,
	PRIMARY KEY (skill, path)
) STRICT;

-- The lines that every conversation of a workspace is told.
CREATE TABLE workspace_notes (
	id TEXT PRIMARY KEY,
	workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
	document TEXT NOT NULL
) STRICT;

-- A slot is a reading of the wall clock, in seconds as if the clock were in UTC. No slot up to "since" is due.
CREATE TABLE schedules (
	id TEXT PRIMARY KEY,
	workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
	name TEXT NOT NULL,
	paused INTEGER NOT NULL,
	failures INTEGER NOT NULL DEFAULT 0,
	since INTEGER NOT NULL,
	document TEXT NOT NULL,
	UNIQUE (workspace, name)
) STRICT;

-- A run outlives its conversation, so that its slot stays taken. A run by hand has no slot.
-- Nothing here is sealed: a run must be able to say that the keychain was locked.
CREATE TABLE runs (
	id TEXT PRIMARY KEY,
	schedule TEXT NOT NULL REFERENCES schedules ON DELETE CASCADE,
	conversation TEXT UNIQUE REFERENCES conversations ON DELETE SET NULL,
	slot INTEGER,
	started INTEGER NOT NULL,
	outcome TEXT NOT NULL,
	cause TEXT NOT NULL DEFAULT '',
	remedy TEXT NOT NULL DEFAULT '',
	in_inbox INTEGER NOT NULL DEFAULT 0,
	UNIQUE (schedule, slot)
) STRICT;
CREATE INDEX runs_by_schedule ON runs (schedule);
CREATE INDEX runs_in_inbox ON runs (in_inbox) WHERE in_inbox;

-- The sealed id of the task that a running call has become at its server.
ALTER TABLE records ADD COLUMN task BLOB;

PRAGMA user_version = 2;
