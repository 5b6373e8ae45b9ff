CREATE TABLE apps (
    id INTEGER PRIMARY KEY,
    owner BIGINT NOT NULL REFERENCES users (id),
    shared BOOLEAN NOT NULL DEFAULT FALSE,
    -- The newest version, and its name and description as they are searched.
    version BIGINT NOT NULL,
    folded TEXT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX apps_by_owner ON apps (owner, updated_at, id);
CREATE INDEX apps_shared ON apps (updated_at, id) WHERE shared;

CREATE TABLE app_versions (
    app BIGINT NOT NULL REFERENCES apps (id) ON DELETE CASCADE,
    version BIGINT NOT NULL,
    restored_from BIGINT,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- JSON.
    fields TEXT NOT NULL,
    PRIMARY KEY (app, version)
);

-- A run is one question of a conversation of its own, which holds its instruction, output and trace.
CREATE TABLE runs (
    conversation INTEGER PRIMARY KEY,
    owner BIGINT NOT NULL,
    -- Until it has finished this is 'waiting', and its turn tells whether it is running.
    status TEXT NOT NULL,
    cause TEXT NOT NULL,
    app BIGINT,
    version BIGINT,
    trigger_id BIGINT,
    -- The conversation that set it off, or that delegated it in the reply `delegated_by`.
    source BIGINT,
    delegated_by BIGINT,
    -- That reply was deleted, so this is to be erased too.
    orphaned BOOLEAN NOT NULL DEFAULT FALSE,
    -- Names its occasion, which starts no second run.
    occasion TEXT,
    question BIGINT NOT NULL,
    reply BIGINT,
    created_at BIGINT NOT NULL,
    finished_at BIGINT,
    -- JSON: what a rerun needs. It goes when the instruction is edited or deleted.
    work TEXT
);
CREATE INDEX runs_by_owner ON runs (owner, created_at, conversation);
CREATE INDEX runs_by_status ON runs (owner, status, created_at, conversation);
CREATE INDEX runs_by_app ON runs (owner, app, created_at, conversation);
CREATE INDEX runs_by_trigger ON runs (owner, trigger_id, created_at, conversation);
CREATE UNIQUE INDEX runs_by_occasion ON runs (owner, occasion) WHERE occasion IS NOT NULL;
CREATE INDEX runs_delegated ON runs (source, delegated_by) WHERE delegated_by IS NOT NULL;
CREATE INDEX runs_to_watch ON runs (conversation) WHERE delegated_by IS NOT NULL AND (status = 'waiting' OR orphaned);

CREATE TABLE triggers (
    id INTEGER PRIMARY KEY,
    owner BIGINT NOT NULL REFERENCES users (id),
    cause TEXT NOT NULL,
    paused BOOLEAN NOT NULL,
    -- Folded.
    tag TEXT,
    token_hash TEXT NOT NULL UNIQUE,
    sealed_token TEXT NOT NULL,
    -- A schedule's next time.
    due BIGINT,
    runs BIGINT NOT NULL DEFAULT 0,
    last_error TEXT,
    created_at BIGINT NOT NULL,
    -- JSON.
    fields TEXT NOT NULL
);
CREATE INDEX triggers_by_owner ON triggers (owner, created_at);
CREATE INDEX triggers_by_event ON triggers (cause, tag);
CREATE INDEX triggers_due ON triggers (due) WHERE due IS NOT NULL;

-- Events that have yet to start their runs.
CREATE TABLE firings (
    trigger_id BIGINT NOT NULL,
    conversation BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    due BIGINT NOT NULL,
    PRIMARY KEY (trigger_id, conversation)
);
CREATE INDEX firings_due ON firings (due);
