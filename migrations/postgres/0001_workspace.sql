-- The same schema as ../sqlite/0001_workspace.sql, whose comments explain the columns.

CREATE TABLE workspace (
    only_row BOOLEAN PRIMARY KEY CHECK (only_row),
    identity TEXT NOT NULL,
    address TEXT,
    embedding_model TEXT,
    sealed_network TEXT,
    search_number BIGINT NOT NULL DEFAULT 0,
    reach BIGINT NOT NULL DEFAULT 0,
    idle_days BIGINT DEFAULT 30
);

CREATE TABLE users (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT UNIQUE,
    password_hash TEXT,
    admin BOOLEAN NOT NULL,
    guest BOOLEAN NOT NULL DEFAULT FALSE,
    disabled BOOLEAN NOT NULL DEFAULT FALSE,
    token_limit BIGINT,
    reach BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);

CREATE TABLE credentials (
    id BIGINT PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    user_id BIGINT NOT NULL REFERENCES users (id),
    label TEXT,
    read_only BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX credentials_by_user ON credentials (user_id);

CREATE TABLE invitations (
    id BIGINT PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    user_id BIGINT REFERENCES users (id),
    expires_at BIGINT NOT NULL
);

CREATE TABLE providers (
    id BIGINT PRIMARY KEY,
    dialect TEXT NOT NULL,
    base_url TEXT NOT NULL,
    sealed_key TEXT,
    model TEXT NOT NULL,
    window_tokens BIGINT NOT NULL,
    temperature DOUBLE PRECISION,
    chosen_order BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE conversations (
    id BIGINT PRIMARY KEY,
    title TEXT NOT NULL,
    title_from BIGINT,
    import_key TEXT UNIQUE,
    last_position BIGINT NOT NULL DEFAULT 0,
    last_seq BIGINT NOT NULL DEFAULT 0,
    logged_seq BIGINT NOT NULL DEFAULT -1,
    summarise_at BIGINT NOT NULL DEFAULT 20,
    summarising_until BIGINT NOT NULL DEFAULT 0,
    open BOOLEAN NOT NULL DEFAULT FALSE,
    locked BOOLEAN NOT NULL DEFAULT FALSE,
    archived BOOLEAN NOT NULL DEFAULT FALSE,
    agent BIGINT NOT NULL DEFAULT 1,
    guest_tools BOOLEAN NOT NULL DEFAULT FALSE,
    guest_budget BIGINT NOT NULL DEFAULT 1000000,
    excerpted BOOLEAN NOT NULL DEFAULT FALSE,
    forked_from BIGINT,
    forked_through BIGINT,
    trashed_at BIGINT,
    purged BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    run BOOLEAN NOT NULL DEFAULT FALSE,
    confinement TEXT,
    idle_from BIGINT NOT NULL DEFAULT 0,
    channel BIGINT,
    relayed_seq BIGINT
);
CREATE INDEX conversations_to_log ON conversations (id) WHERE last_seq > logged_seq;
CREATE INDEX conversations_to_summarise ON conversations (id) WHERE last_position >= summarise_at AND trashed_at IS NULL;
CREATE INDEX conversations_to_erase ON conversations (id) WHERE purged AND last_position > 0;
CREATE INDEX conversations_in_trash ON conversations (trashed_at) WHERE trashed_at IS NOT NULL AND NOT purged;
CREATE INDEX conversations_open ON conversations (id) WHERE open;
CREATE INDEX conversations_by_origin ON conversations (forked_from) WHERE forked_from IS NOT NULL;

CREATE TABLE tags (
    conversation BIGINT NOT NULL,
    folded TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (conversation, folded)
);
CREATE INDEX tags_by_name ON tags (folded, conversation);

CREATE TABLE bookmarks (
    conversation BIGINT NOT NULL,
    user_id BIGINT NOT NULL,
    pinned BOOLEAN NOT NULL,
    read_position BIGINT NOT NULL,
    PRIMARY KEY (conversation, user_id)
);
CREATE INDEX bookmarks_pinned ON bookmarks (user_id, conversation) WHERE pinned;

CREATE TABLE shares (
    id BIGINT PRIMARY KEY,
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    token_hash TEXT NOT NULL UNIQUE,
    sealed_token TEXT NOT NULL,
    role TEXT NOT NULL,
    anonymous BOOLEAN NOT NULL,
    password_hash TEXT,
    expires_at BIGINT NOT NULL,
    expired BOOLEAN NOT NULL DEFAULT FALSE,
    uses BIGINT NOT NULL DEFAULT 0,
    used_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX shares_by_conversation ON shares (conversation);
CREATE INDEX shares_to_expire ON shares (expires_at) WHERE NOT expired AND expires_at <> 9223372036854775807;

CREATE TABLE share_users (
    share_id BIGINT NOT NULL REFERENCES shares (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL REFERENCES users (id),
    banned BOOLEAN NOT NULL,
    PRIMARY KEY (share_id, user_id)
);

CREATE TABLE excerpts (
    share_id BIGINT PRIMARY KEY REFERENCES shares (id) ON DELETE CASCADE,
    sealed_rules TEXT NOT NULL,
    rules_version BIGINT NOT NULL DEFAULT 0,
    follows_after BIGINT,
    last_seq BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE excerpt_entries (
    share_id BIGINT NOT NULL REFERENCES excerpts (share_id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    as_of BIGINT NOT NULL,
    waiting BOOLEAN NOT NULL,
    PRIMARY KEY (share_id, position)
);
CREATE INDEX excerpt_entries_by_seq ON excerpt_entries (share_id, seq);

CREATE TABLE members (
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    user_id BIGINT NOT NULL REFERENCES users (id),
    role TEXT NOT NULL,
    share_id BIGINT,
    expires_at BIGINT NOT NULL,
    joined_at BIGINT NOT NULL,
    PRIMARY KEY (conversation, user_id)
);
CREATE INDEX members_by_user ON members (user_id, conversation, role, expires_at, joined_at);

CREATE TABLE messages (
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    position BIGINT NOT NULL,
    author_type TEXT NOT NULL,
    author_id BIGINT,
    author_name TEXT NOT NULL,
    author_guest BOOLEAN NOT NULL,
    client_id TEXT,
    import_key TEXT,
    reply_to BIGINT,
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
    mark TEXT,
    marked_by TEXT,
    pinned BOOLEAN NOT NULL DEFAULT FALSE,
    context TEXT,
    quote_position BIGINT,
    quote_text TEXT,
    attachments TEXT,
    tools TEXT,
    content TEXT NOT NULL,
    reasoning TEXT NOT NULL,
    PRIMARY KEY (conversation, position)
);
CREATE INDEX replies_by_question ON messages (conversation, reply_to, position) WHERE author_type = 'agent';
CREATE UNIQUE INDEX messages_by_client_id ON messages (conversation, author_id, client_id) WHERE client_id IS NOT NULL;
CREATE UNIQUE INDEX messages_by_import_key ON messages (conversation, import_key) WHERE import_key IS NOT NULL;
CREATE INDEX messages_by_quote ON messages (conversation, quote_position) WHERE quote_position IS NOT NULL;
CREATE INDEX messages_pinned ON messages (conversation, position) WHERE pinned;
CREATE INDEX messages_by_mark ON messages (conversation, mark, position) WHERE mark IS NOT NULL;

CREATE TABLE tool_calls (
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    number BIGINT NOT NULL,
    name TEXT NOT NULL,
    file BIGINT,
    input TEXT NOT NULL,
    output TEXT,
    failed BOOLEAN NOT NULL DEFAULT FALSE,
    sources TEXT,
    step BIGINT,
    call_id TEXT,
    text_end BIGINT,
    reasoning TEXT,
    kept TEXT,
    asked_at BIGINT,
    ended_at BIGINT,
    PRIMARY KEY (conversation, position, number)
);

CREATE TABLE attachments (
    id BIGINT NOT NULL,
    conversation BIGINT NOT NULL,
    position BIGINT,
    uploader BIGINT NOT NULL,
    name TEXT NOT NULL,
    size BIGINT NOT NULL,
    is_text BOOLEAN NOT NULL,
    indexed BOOLEAN NOT NULL DEFAULT FALSE,
    expires_at BIGINT,
    PRIMARY KEY (id, conversation)
);
CREATE INDEX attachments_by_message ON attachments (conversation, position);
CREATE INDEX attachments_to_index ON attachments (conversation) WHERE NOT indexed AND expires_at IS NULL;
CREATE INDEX attachments_to_erase ON attachments (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE annotations (
    conversation BIGINT NOT NULL,
    id BIGINT NOT NULL,
    position BIGINT NOT NULL,
    reply_to BIGINT,
    author_id BIGINT,
    author_name TEXT NOT NULL,
    author_guest BOOLEAN NOT NULL,
    client_id TEXT,
    import_key TEXT,
    content TEXT NOT NULL,
    quote TEXT,
    occurrence BIGINT NOT NULL,
    resolved_by TEXT,
    deleted BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    edited_at BIGINT,
    PRIMARY KEY (conversation, id)
);
CREATE INDEX annotations_by_message ON annotations (conversation, position);
CREATE UNIQUE INDEX annotations_by_import_key ON annotations (conversation, import_key) WHERE import_key IS NOT NULL;
CREATE INDEX annotations_open ON annotations (conversation, position) WHERE reply_to IS NULL AND resolved_by IS NULL;

CREATE TABLE shared_texts (
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    sent_version BIGINT NOT NULL,
    logged_version BIGINT NOT NULL DEFAULT 0,
    state BYTEA NOT NULL,
    PRIMARY KEY (conversation, name)
);
CREATE INDEX notes_to_log ON shared_texts (conversation) WHERE name = 'notes' AND version > logged_version;

CREATE TABLE notices (
    id BIGINT PRIMARY KEY,
    user_id BIGINT NOT NULL,
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    annotation BIGINT NOT NULL,
    kind TEXT NOT NULL,
    actor_name TEXT NOT NULL,
    actor_guest BOOLEAN NOT NULL,
    seen BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    UNIQUE (conversation, position, annotation, user_id)
);
CREATE INDEX notices_by_user ON notices (user_id, created_at, id);
CREATE INDEX notices_unseen ON notices (user_id) WHERE NOT seen;

CREATE TABLE changes (
    conversation BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    kind TEXT NOT NULL,
    subject BIGINT NOT NULL,
    PRIMARY KEY (conversation, seq)
);

CREATE TABLE turns (
    conversation BIGINT NOT NULL,
    question BIGINT NOT NULL,
    asker BIGINT NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending',
    priority BIGINT NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    reply BIGINT,
    lease BIGINT,
    paused BOOLEAN NOT NULL DEFAULT FALSE,
    agent BIGINT,
    due BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (conversation, question)
);
CREATE UNIQUE INDEX turns_single_flight ON turns (conversation) WHERE state = 'dispatching';
CREATE INDEX turns_in_order ON turns (conversation, state, priority DESC, question);

CREATE TABLE snapshots (
    conversation BIGINT NOT NULL,
    reply BIGINT NOT NULL,
    snapshot TEXT NOT NULL,
    PRIMARY KEY (conversation, reply)
);

CREATE TABLE memories (
    conversation BIGINT PRIMARY KEY,
    folding TEXT,
    corrections TEXT NOT NULL,
    corrected_by TEXT,
    corrected_seq BIGINT NOT NULL
);

CREATE TABLE folds (
    conversation BIGINT NOT NULL,
    through BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    outdated BOOLEAN NOT NULL DEFAULT FALSE,
    text TEXT NOT NULL,
    PRIMARY KEY (conversation, through, seq)
);
CREATE INDEX folds_in_use ON folds (conversation, through) WHERE NOT outdated;

CREATE TABLE stages (
    conversation BIGINT NOT NULL,
    first BIGINT NOT NULL,
    last BIGINT NOT NULL,
    position BIGINT NOT NULL,
    title TEXT,
    outdated BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (conversation, first)
);
CREATE INDEX stages_outdated ON stages (conversation, first) WHERE outdated;

CREATE TABLE search_entries (
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    text_number BIGINT NOT NULL,
    waiting BIGINT,
    vector_number BIGINT,
    vectors BYTEA,
    PRIMARY KEY (conversation, position)
);
CREATE INDEX search_entries_by_text ON search_entries (text_number);
CREATE INDEX search_entries_by_vector ON search_entries (vector_number) WHERE vector_number IS NOT NULL;
CREATE INDEX search_entries_waiting ON search_entries (waiting, text_number DESC) WHERE waiting IS NOT NULL;

CREATE TABLE readings (
    file BIGINT PRIMARY KEY,
    about TEXT NOT NULL,
    text_bytes BIGINT NOT NULL,
    is_image BOOLEAN NOT NULL,
    is_table BOOLEAN NOT NULL
);

CREATE TABLE passages (
    conversation BIGINT NOT NULL,
    id BIGINT NOT NULL,
    position BIGINT NOT NULL,
    file BIGINT,
    name TEXT NOT NULL,
    start BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (conversation, id)
);
CREATE INDEX passages_by_message ON passages (conversation, position, file, start);

CREATE TABLE outside_replies (
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    by_recall BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (conversation, position)
);

CREATE TABLE agents (
    id BIGINT PRIMARY KEY,
    owner BIGINT REFERENCES users (id),
    folded_name TEXT NOT NULL UNIQUE,
    fields TEXT NOT NULL,
    folding TEXT
);
INSERT INTO agents (id, folded_name, fields) VALUES (1, 'assistant', '{"name": "Assistant"}');

CREATE TABLE skills (
    id BIGINT PRIMARY KEY,
    owner BIGINT NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    enabled BOOLEAN NOT NULL,
    shared BOOLEAN NOT NULL,
    instructions TEXT NOT NULL,
    UNIQUE (owner, name)
);

CREATE TABLE skill_files (
    skill BIGINT NOT NULL REFERENCES skills (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (skill, path)
);

CREATE TABLE connections (
    id BIGINT PRIMARY KEY,
    owner BIGINT NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    kind TEXT NOT NULL,
    shared BOOLEAN NOT NULL,
    sealed TEXT NOT NULL,
    tools TEXT,
    read_only TEXT
);

CREATE TABLE grants (
    connection BIGINT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL,
    sealed_tokens TEXT NOT NULL,
    tools TEXT,
    PRIMARY KEY (connection, user_id)
);

CREATE TABLE authorisations (
    state_hash TEXT PRIMARY KEY,
    connection BIGINT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL,
    sealed TEXT NOT NULL,
    back TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE learnings (
    id BIGINT PRIMARY KEY,
    agent BIGINT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    user_id BIGINT,
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    channel BIGINT
);
CREATE INDEX learnings_by_agent ON learnings (agent, created_at);
CREATE INDEX learnings_by_source ON learnings (conversation, position);

CREATE TABLE lessons (
    conversation BIGINT NOT NULL,
    agent BIGINT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    through BIGINT NOT NULL,
    due BIGINT,
    PRIMARY KEY (conversation, agent)
);
CREATE INDEX lessons_due ON lessons (due) WHERE due IS NOT NULL;

CREATE TABLE usage (
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    user_id BIGINT NOT NULL,
    by_guest BOOLEAN NOT NULL,
    agent TEXT NOT NULL,
    model TEXT NOT NULL,
    input BIGINT NOT NULL,
    output BIGINT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (conversation, position)
);
CREATE INDEX usage_by_user ON usage (user_id, at);

CREATE TABLE prices (
    model TEXT PRIMARY KEY,
    input DOUBLE PRECISION NOT NULL,
    output DOUBLE PRECISION NOT NULL
);
