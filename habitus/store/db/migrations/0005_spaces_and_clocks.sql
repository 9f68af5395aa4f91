-- The space of each folder that has or had one. The later clock wins between machines.
CREATE TABLE space_folders (folder TEXT PRIMARY KEY, space TEXT, clock INTEGER NOT NULL) WITHOUT ROWID;

-- Where a statement or a verdict that was dated in the future stands in the order of things.
CREATE TABLE redated (key TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO meta SELECT 'latest time', 9000000000000000000 FROM statements LIMIT 1;
