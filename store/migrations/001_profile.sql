-- +goose Up

-- One row. The two marks say how far the search indexes have caught up.
CREATE TABLE profile (
	generation INTEGER NOT NULL DEFAULT 1,
	key_id TEXT NOT NULL DEFAULT '',
	key_storage TEXT NOT NULL DEFAULT '',
	indexed_link INTEGER NOT NULL DEFAULT 0,
	indexed_message INTEGER NOT NULL DEFAULT 0,
	syncs INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO profile DEFAULT VALUES;

CREATE TABLE workspaces (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, instructions TEXT NOT NULL) STRICT;
INSERT INTO workspaces VALUES ('default', 'default', '');

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE models (name TEXT PRIMARY KEY, rank INTEGER NOT NULL, document TEXT NOT NULL) STRICT;
-- The empty workspace is the profile.
CREATE TABLE secrets (workspace TEXT, key TEXT, sealed BLOB NOT NULL, PRIMARY KEY (workspace, key)) STRICT;

CREATE TABLE roots (
	workspace TEXT REFERENCES workspaces ON DELETE CASCADE,
	path TEXT,
	read_only INTEGER NOT NULL,
	PRIMARY KEY (workspace, path)
) STRICT;

CREATE TABLE servers (
	id TEXT PRIMARY KEY,
	workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
	name TEXT NOT NULL,
	document TEXT NOT NULL,
	UNIQUE (workspace, name)
) STRICT;

-- The built-in server has pins and rules but no entry, so neither refers to servers.
CREATE TABLE pins (
	workspace TEXT REFERENCES workspaces ON DELETE CASCADE,
	server_id TEXT,
	pin BLOB,
	drift BLOB,
	PRIMARY KEY (workspace, server_id)
) STRICT;

CREATE TABLE rules (
	id TEXT PRIMARY KEY,
	workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
	uses INTEGER NOT NULL DEFAULT 0,
	last_use INTEGER NOT NULL DEFAULT 0,
	document TEXT NOT NULL
) STRICT;

-- Times are microseconds since 1970. Every index here is paid for by every call,
-- so filters use record_search and record_hours, which are filled later.
CREATE TABLE records (
	seq INTEGER PRIMARY KEY,
	id TEXT NOT NULL UNIQUE,
	time INTEGER NOT NULL,
	kind TEXT NOT NULL,
	workspace TEXT NOT NULL,
	conversation TEXT NOT NULL,
	turn TEXT NOT NULL,
	server_id TEXT NOT NULL,
	server TEXT NOT NULL,
	tool TEXT NOT NULL,
	class TEXT NOT NULL,
	digest TEXT NOT NULL,
	identity TEXT NOT NULL,
	asked INTEGER NOT NULL,
	rule TEXT NOT NULL,
	wait_ms REAL NOT NULL,
	owner INTEGER NOT NULL,
	status TEXT NOT NULL,
	run_ms REAL NOT NULL,
	resolution TEXT NOT NULL DEFAULT '',
	erasure BLOB,
	summary TEXT NOT NULL,
	arguments TEXT NOT NULL,
	why TEXT NOT NULL,
	warnings TEXT NOT NULL,
	result TEXT NOT NULL,
	proposal BLOB
) STRICT;
CREATE INDEX unsettled ON records (identity) WHERE (status = 'running' OR status = 'unknown') AND resolution = '';

CREATE TABLE links (n INTEGER PRIMARY KEY, record INTEGER NOT NULL, part INTEGER NOT NULL, mac BLOB NOT NULL) STRICT;

CREATE TABLE record_hours (hour INTEGER PRIMARY KEY, first INTEGER NOT NULL, last INTEGER NOT NULL) STRICT;
CREATE VIRTUAL TABLE record_search USING fts5 (facets, words, content = '', columnsize = 0, tokenize = 'unicode61 remove_diacritics 2');
INSERT INTO record_search (record_search, rank) VALUES ('secure-delete', 1);

CREATE TABLE conversations (
	id TEXT PRIMARY KEY,
	workspace TEXT NOT NULL REFERENCES workspaces,
	updated INTEGER NOT NULL,
	title TEXT NOT NULL,
	model TEXT NOT NULL,
	off TEXT NOT NULL,
	draft TEXT NOT NULL
) STRICT;

CREATE TABLE messages (
	id INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL,
	seq INTEGER NOT NULL,
	turn TEXT NOT NULL,
	role TEXT NOT NULL,
	time INTEGER NOT NULL,
	text TEXT NOT NULL,
	body BLOB,
	UNIQUE (conversation, seq)
) STRICT;
CREATE VIRTUAL TABLE message_search USING fts5 (facets, words, content = '', columnsize = 0, tokenize = 'unicode61 remove_diacritics 2');
INSERT INTO message_search (message_search, rank) VALUES ('secure-delete', 1);

-- A result is kept in pieces, each with its place in the whole.
CREATE TABLE results (call_id TEXT, start INTEGER, conversation TEXT NOT NULL, piece BLOB, PRIMARY KEY (call_id, start)) STRICT;
CREATE INDEX results_by_conversation ON results (conversation);

CREATE TABLE usage (
	conversation TEXT,
	turn TEXT,
	workspace TEXT NOT NULL,
	time INTEGER NOT NULL,
	input INTEGER NOT NULL,
	output INTEGER NOT NULL,
	cached INTEGER NOT NULL,
	definitions INTEGER NOT NULL,
	PRIMARY KEY (conversation, turn)
) STRICT, WITHOUT ROWID;

PRAGMA user_version = 1;
