-- Times are microseconds since 1970, UTC. A `body` is the JSON of a record in habitus/model.py.
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE logs (
    source TEXT NOT NULL,
    path BLOB NOT NULL,
    stamp TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (source, path)
);

CREATE TABLE projects (
    device TEXT NOT NULL,
    root TEXT NOT NULL,
    remote TEXT,
    root_commit TEXT,
    UNIQUE (device, root)
);

CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tool TEXT NOT NULL,
    session TEXT NOT NULL,
    project TEXT,
    first_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    is_copy INTEGER NOT NULL,
    UNIQUE (session, tool)
);
CREATE INDEX conversations_by_time ON conversations (last_at);

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key BLOB NOT NULL UNIQUE,
    conversation INTEGER NOT NULL REFERENCES conversations,
    at INTEGER NOT NULL,
    role TEXT NOT NULL,
    project TEXT,
    detail TEXT,
    text TEXT NOT NULL
);
CREATE INDEX events_by_conversation ON events (conversation, role, at);
CREATE INDEX events_by_time ON events (at);
CREATE VIRTUAL TABLE event_words USING fts5 (words, content='', tokenize='porter unicode61');
INSERT INTO event_words (event_words, rank) VALUES ('secure-delete', 1);

-- Typed messages that the extractor has yet to read.
CREATE TABLE backlog (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    at INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX backlog_by_time ON backlog (attempts, at);

CREATE TABLE statements (
    key TEXT PRIMARY KEY,
    message TEXT NOT NULL,
    claim TEXT NOT NULL,
    quote_hash TEXT NOT NULL,
    device TEXT NOT NULL,
    memory TEXT,
    body TEXT NOT NULL
);
CREATE INDEX statements_by_message ON statements (message);
CREATE INDEX statements_by_claim ON statements (claim);
CREATE INDEX statements_by_quote ON statements (quote_hash);
CREATE INDEX statements_by_memory ON statements (memory);

CREATE TABLE verdicts (id TEXT PRIMARY KEY, ruling TEXT NOT NULL, clock INTEGER NOT NULL, body TEXT NOT NULL);
-- The messages and fingerprints that a verdict bears on.
CREATE TABLE verdict_subjects (
    subject TEXT NOT NULL,
    verdict TEXT NOT NULL REFERENCES verdicts,
    PRIMARY KEY (subject, verdict)
) WITHOUT ROWID;
CREATE TABLE bars (id TEXT PRIMARY KEY, body TEXT NOT NULL);

-- Everything below is derived from statements and verdicts.
CREATE TABLE claims (key TEXT PRIMARY KEY, text TEXT NOT NULL, vector BLOB);
CREATE INDEX claims_to_embed ON claims (key) WHERE vector IS NULL;
CREATE TABLE claim_topics (
    topic TEXT NOT NULL,
    claim TEXT NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (topic, claim)
) WITHOUT ROWID;
CREATE INDEX topics_by_claim ON claim_topics (claim);
CREATE TABLE links (
    claim TEXT NOT NULL REFERENCES claims ON DELETE CASCADE,
    other TEXT NOT NULL REFERENCES claims ON DELETE CASCADE,
    relation TEXT NOT NULL,
    PRIMARY KEY (claim, other)
) WITHOUT ROWID;
CREATE INDEX links_by_other ON links (other);
-- Pairs that read alike although no relation was found, offered as possible duplicates.
CREATE TABLE lookalikes (
    claim TEXT NOT NULL REFERENCES claims ON DELETE CASCADE,
    other TEXT NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (claim, other)
) WITHOUT ROWID;
CREATE INDEX lookalikes_by_other ON lookalikes (other);
-- Claims whose memories must be folded again.
CREATE TABLE unsettled (claim TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE memories (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    status TEXT NOT NULL,
    scope TEXT NOT NULL,
    project TEXT,
    first_at INTEGER NOT NULL,
    learned_at INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX memories_by_status ON memories (status, scope, project);
CREATE VIRTUAL TABLE memory_words USING fts5 (words, tokenize='porter unicode61');
INSERT INTO memory_words (memory_words, rank) VALUES ('secure-delete', 1);
