-- When a question counts as recurring, and how far in the search log messages have been examined.
CREATE TABLE recurrence (
    only_row BOOLEAN PRIMARY KEY CHECK (only_row),
    enabled BOOLEAN NOT NULL,
    times BIGINT NOT NULL,
    days BIGINT NOT NULL,
    examined BIGINT NOT NULL
);
INSERT INTO recurrence VALUES (TRUE, TRUE, 3, 30, 0);

-- Who gets the todos of the conversations that have a tag.
CREATE TABLE responsibilities (
    folded TEXT PRIMARY KEY,
    tag TEXT NOT NULL,
    user_id BIGINT NOT NULL REFERENCES users (id)
);

-- The messages that are questions. A sketch is a few bytes by which a question's likes are found.
CREATE TABLE questions (
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    asked_at BIGINT NOT NULL,
    sketch BLOB NOT NULL,
    PRIMARY KEY (conversation, position)
) WITHOUT ROWID;
CREATE INDEX questions_by_time ON questions (asked_at);

-- A todo holds no text of its messages. It goes with the last of them.
CREATE TABLE todos (
    id INTEGER PRIMARY KEY,
    -- NULL for a recurring question.
    maker BIGINT,
    note TEXT,
    -- How many messages it rests on. Whoever reads all of those sees it.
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
    -- It is one of the messages that the todo rests on.
    founding BOOLEAN NOT NULL,
    PRIMARY KEY (todo, conversation, position)
) WITHOUT ROWID;
CREATE INDEX occurrences_by_message ON occurrences (conversation, position);
CREATE INDEX occurrences_in_order ON occurrences (todo, asked_at, position);
CREATE INDEX occurrences_founding ON occurrences (todo, conversation) WHERE founding;

-- Who saw a todo when it was made or given to them. They go on seeing it while they read any of its occurrences.
CREATE TABLE todo_readers (
    todo BIGINT NOT NULL REFERENCES todos (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL,
    PRIMARY KEY (todo, user_id)
) WITHOUT ROWID;

CREATE TABLE webhooks (
    id INTEGER PRIMARY KEY,
    owner BIGINT NOT NULL REFERENCES users (id),
    -- Sealed JSON: its address and its secret.
    sealed TEXT NOT NULL,
    -- JSON.
    events TEXT,
    enabled BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhooks_by_owner ON webhooks (owner, created_at);

-- The queue, and the recent history. A row holds no text: its payload is worked out for each attempt.
CREATE TABLE webhook_deliveries (
    id INTEGER PRIMARY KEY,
    -- No foreign key, so that deleting a webhook can never fail the transaction that queues for it.
    webhook BIGINT NOT NULL,
    event TEXT NOT NULL,
    subject BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- When a backoff ends, or a lease runs out. NULL once it is over.
    due BIGINT,
    -- Set once an attempt has ended. Until then the webhook's owner may not know of the event.
    tried_at BIGINT,
    error TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (due, webhook) WHERE due IS NOT NULL;
CREATE INDEX webhook_deliveries_waiting ON webhook_deliveries (webhook, due) WHERE due IS NOT NULL;
CREATE INDEX webhook_deliveries_in_order ON webhook_deliveries (webhook, created_at);
