-- The latest handoff of each conversation. `body` is the JSON of habitus.handoff.contract.Contract.
CREATE TABLE handoffs (
    tool TEXT NOT NULL,
    session TEXT NOT NULL,
    project TEXT NOT NULL,
    workspace TEXT NOT NULL,
    at INTEGER NOT NULL,
    written_at INTEGER NOT NULL,
    received INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (session, tool)
);
CREATE INDEX handoffs_by_project ON handoffs (project, at);
