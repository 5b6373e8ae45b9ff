-- Times are milliseconds since the epoch. Ids are random 63-bit numbers.

CREATE TABLE workspace (
    only_row BOOLEAN PRIMARY KEY CHECK (only_row),
    -- Ties a search index to this database.
    identity TEXT NOT NULL,
    -- Where the server was last reached, for links made on the command line.
    address TEXT,
    embedding_model TEXT,
    -- The last number given to a search entry. Numbers are drawn under this row's lock, so they commit in order.
    search_number BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    password_hash TEXT,
    admin BOOLEAN NOT NULL,
    -- Rises whenever the set of conversations that they can read changes.
    reach BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);

-- Browser sessions, which expire, and API tokens, which have a label.
CREATE TABLE credentials (
    id INTEGER PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    user_id BIGINT NOT NULL REFERENCES users (id),
    label TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX credentials_by_user ON credentials (user_id);

CREATE TABLE invitations (
    id INTEGER PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    user_id BIGINT REFERENCES users (id),
    expires_at BIGINT NOT NULL
);

CREATE TABLE providers (
    id INTEGER PRIMARY KEY,
    dialect TEXT NOT NULL,
    base_url TEXT NOT NULL,
    sealed_key TEXT,
    model TEXT NOT NULL,
    window_tokens BIGINT NOT NULL,
    temperature DOUBLE PRECISION,
    -- The provider chosen last answers.
    chosen_order BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

-- A deleted conversation keeps an empty row, which tells readers and search indexes that it has gone.
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    -- The position that an automatic title was taken from; 0 while it waits for one, NULL once a person named it.
    title_from BIGINT,
    import_key TEXT UNIQUE,
    last_position BIGINT NOT NULL DEFAULT 0,
    last_seq BIGINT NOT NULL DEFAULT 0,
    -- Changes up to here have their search entries.
    logged_seq BIGINT NOT NULL DEFAULT 0,
    deleted BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX conversations_to_log ON conversations (id) WHERE last_seq > logged_seq;
CREATE INDEX conversations_to_purge ON conversations (id) WHERE deleted AND last_position > 0;

CREATE TABLE shares (
    id INTEGER PRIMARY KEY,
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    token_hash TEXT NOT NULL UNIQUE,
    sealed_token TEXT NOT NULL,
    role TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX shares_by_conversation ON shares (conversation);

CREATE TABLE members (
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    user_id BIGINT NOT NULL REFERENCES users (id),
    role TEXT NOT NULL,
    -- The link that they came by.
    share_id BIGINT,
    PRIMARY KEY (conversation, user_id)
) WITHOUT ROWID;
CREATE INDEX members_by_user ON members (user_id, conversation);

-- Someone whom the owner removed can't come back by a link that existed then.
CREATE TABLE share_bans (
    share_id BIGINT NOT NULL REFERENCES shares (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL REFERENCES users (id),
    PRIMARY KEY (share_id, user_id)
) WITHOUT ROWID;

CREATE TABLE messages (
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    position BIGINT NOT NULL,
    author_type TEXT NOT NULL,
    author_id BIGINT,
    author_name TEXT NOT NULL,
    client_id TEXT,
    import_key TEXT,
    reply_to BIGINT,
    -- While a question has a turn, the turn's state stands in for this.
    status TEXT NOT NULL,
    ask BOOLEAN NOT NULL,
    deleted BOOLEAN NOT NULL DEFAULT FALSE,
    replaced BOOLEAN NOT NULL DEFAULT FALSE,
    attempt BIGINT NOT NULL,
    model TEXT,
    trouble TEXT,
    last_error TEXT,
    created_at BIGINT NOT NULL,
    edited_at BIGINT,
    edited_seq BIGINT NOT NULL DEFAULT 0,
    content TEXT NOT NULL,
    reasoning TEXT NOT NULL,
    PRIMARY KEY (conversation, position)
);
CREATE INDEX replies_by_question ON messages (conversation, reply_to, position) WHERE author_type = 'agent';
CREATE UNIQUE INDEX messages_by_client_id ON messages (conversation, author_id, client_id) WHERE client_id IS NOT NULL;
CREATE UNIQUE INDEX messages_by_import_key ON messages (conversation, import_key) WHERE import_key IS NOT NULL;

-- The feed. A row names what changed and holds no text.
CREATE TABLE changes (
    conversation BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    kind TEXT NOT NULL,
    subject BIGINT NOT NULL,
    PRIMARY KEY (conversation, seq)
) WITHOUT ROWID;

-- The queue. A row lives until its question is answered, fails or is cancelled.
CREATE TABLE turns (
    conversation BIGINT NOT NULL,
    question BIGINT NOT NULL,
    asker BIGINT NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending',
    priority BIGINT NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    reply BIGINT,
    lease BIGINT,
    -- When a backoff ends, or a lease runs out.
    due BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (conversation, question)
) WITHOUT ROWID;
CREATE UNIQUE INDEX turns_single_flight ON turns (conversation) WHERE state = 'dispatching';
CREATE INDEX turns_in_order ON turns (conversation, state, priority DESC, question);

-- What the model was given for a reply, as references to messages.
CREATE TABLE snapshots (
    conversation BIGINT NOT NULL,
    reply BIGINT NOT NULL,
    snapshot TEXT NOT NULL,
    PRIMARY KEY (conversation, reply)
);

-- The workspace-wide log that search indexes follow: a row for each message, renumbered when it changes.
-- Position 0 says that the whole conversation was deleted.
CREATE TABLE search_entries (
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    text_number BIGINT NOT NULL,
    -- Its place in the embedding queue: 0 for live messages, 1 for history, NULL when done.
    waiting BIGINT,
    vector_number BIGINT,
    vectors BLOB,
    PRIMARY KEY (conversation, position)
);
CREATE INDEX search_entries_by_text ON search_entries (text_number);
CREATE INDEX search_entries_by_vector ON search_entries (vector_number) WHERE vector_number IS NOT NULL;
CREATE INDEX search_entries_waiting ON search_entries (waiting, text_number DESC) WHERE waiting IS NOT NULL;
