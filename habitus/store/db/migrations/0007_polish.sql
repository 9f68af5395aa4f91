-- The quotes that a model has read for `polish`, by id, so that a later run sends only what is new.
CREATE TABLE polish_read (quote TEXT PRIMARY KEY, run TEXT NOT NULL) WITHOUT ROWID;

-- Checked proposals that wait for the person's yes.
CREATE TABLE polish_waiting (run TEXT PRIMARY KEY, body TEXT NOT NULL);
