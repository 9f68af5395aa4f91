-- Statements on one theme of the catalogue are built together.
CREATE INDEX statements_by_theme ON statements (body ->> 'theme') WHERE body ->> 'theme' IS NOT NULL;
CREATE INDEX observed_statements ON statements (body ->> 'project') WHERE body ->> 'basis' = 'observed';

-- The memories that compete for a place in a pack or in the inbox. Derived.
CREATE TABLE contenders (
    id TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    wanted TEXT NOT NULL,
    worth REAL NOT NULL,
    project TEXT
) WITHOUT ROWID;
