-- The branches of each conversation of the Python API. They name messages by key; the text is in the journal.
CREATE TABLE branchings (session TEXT PRIMARY KEY, body TEXT NOT NULL);

-- Derived: the vectors of a few typed messages of each conversation, and how far each has been sampled.
CREATE TABLE passages (event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE, vector BLOB NOT NULL);
CREATE TABLE sampled (
    conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    last_at INTEGER NOT NULL
);
CREATE TRIGGER blanked_passage AFTER UPDATE OF text ON events BEGIN
    DELETE FROM passages WHERE event = old.id;
    DELETE FROM sampled WHERE conversation = old.conversation;
END;
