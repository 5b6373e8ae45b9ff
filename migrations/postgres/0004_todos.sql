-- The same schema as ../sqlite/0004_todos.sql, whose comments explain the columns.

CREATE TABLE recurrence (
    only_row BOOLEAN PRIMARY KEY CHECK (only_row),
    enabled BOOLEAN NOT NULL,
    times BIGINT NOT NULL,
    days BIGINT NOT NULL,
    examined BIGINT NOT NULL
);
INSERT INTO recurrence VALUES (TRUE, TRUE, 3, 30, 0);

CREATE TABLE responsibilities (
    folded TEXT PRIMARY KEY,
    tag TEXT NOT NULL,
    user_id BIGINT NOT NULL REFERENCES users (id)
);

CREATE TABLE questions (
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    asked_at BIGINT NOT NULL,
    sketch BYTEA NOT NULL,
    PRIMARY KEY (conversation, position)
);
CREATE INDEX questions_by_time ON questions (asked_at);

CREATE TABLE todos (
    id BIGINT PRIMARY KEY,
    maker BIGINT,
    note TEXT,
    needed BIGINT NOT NULL,
    assignee BIGINT NOT NULL,
    done BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL
);
CREATE INDEX todos_in_order ON todos (done, created_at, id);
CREATE INDEX todos_by_assignee ON todos (assignee, done, created_at, id);

CREATE TABLE occurrences (
    todo BIGINT NOT NULL REFERENCES todos (id) ON DELETE CASCADE,
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    asked_at BIGINT NOT NULL,
    founding BOOLEAN NOT NULL,
    PRIMARY KEY (todo, conversation, position)
);
CREATE INDEX occurrences_by_message ON occurrences (conversation, position);
CREATE INDEX occurrences_in_order ON occurrences (todo, asked_at, position);
CREATE INDEX occurrences_founding ON occurrences (todo, conversation) WHERE founding;

CREATE TABLE todo_readers (
    todo BIGINT NOT NULL REFERENCES todos (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL,
    PRIMARY KEY (todo, user_id)
);

CREATE TABLE webhooks (
    id BIGINT PRIMARY KEY,
    owner BIGINT NOT NULL REFERENCES users (id),
    sealed TEXT NOT NULL,
    events TEXT,
    enabled BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhooks_by_owner ON webhooks (owner, created_at);

CREATE TABLE webhook_deliveries (
    id BIGINT PRIMARY KEY,
    webhook BIGINT NOT NULL,
    event TEXT NOT NULL,
    subject BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due BIGINT,
    tried_at BIGINT,
    error TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (due, webhook) WHERE due IS NOT NULL;
CREATE INDEX webhook_deliveries_waiting ON webhook_deliveries (webhook, due) WHERE due IS NOT NULL;
CREATE INDEX webhook_deliveries_in_order ON webhook_deliveries (webhook, created_at);
