-- What lies in each part that a member has published, this machine included. `digest` is kept for our own only.
CREATE TABLE device_items (
    member TEXT NOT NULL,
    part TEXT NOT NULL,
    item TEXT NOT NULL,
    digest TEXT,
    PRIMARY KEY (member, part, item)
) WITHOUT ROWID;

-- Handoffs from other machines, until a checkout of their repository is known here.
CREATE TABLE arrived_handoffs (
    device TEXT NOT NULL,
    root TEXT NOT NULL,
    payload TEXT NOT NULL,
    PRIMARY KEY (device, root)
);
