-- Times are milliseconds since the epoch. Ids are random 63-bit numbers.

CREATE TABLE workspace (
    only_row BOOLEAN PRIMARY KEY CHECK (only_row),
    -- Ties a search index to this database.
    identity TEXT NOT NULL,
    -- Where the server was last reached, for links made on the command line.
    address TEXT,
    embedding_model TEXT,
    -- Sealed JSON: the private addresses that tools may reach, and the search engine.
    sealed_network TEXT,
    -- The last number given to a search entry. Numbers are drawn under this row's lock, so they commit in order.
    search_number BIGINT NOT NULL DEFAULT 0,
    -- Rises whenever the set of conversations that are open to the workspace changes.
    reach BIGINT NOT NULL DEFAULT 0,
    -- Conversations are archived after this many idle days; with NULL, never.
    idle_days BIGINT DEFAULT 30
);

CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    -- NULL for a guest, whose name is only a label.
    folded_name TEXT UNIQUE,
    password_hash TEXT,
    admin BOOLEAN NOT NULL,
    guest BOOLEAN NOT NULL DEFAULT FALSE,
    disabled BOOLEAN NOT NULL DEFAULT FALSE,
    -- The tokens that their turns may use in a month.
    token_limit BIGINT,
    -- Rises whenever the set of conversations that they can read changes.
    reach BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);

-- Browser sessions, and API tokens, which have a label.
CREATE TABLE credentials (
    id INTEGER PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    user_id BIGINT NOT NULL REFERENCES users (id),
    label TEXT,
    read_only BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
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

-- A purged conversation keeps an empty row, which tells readers and search indexes that it has gone.
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    -- The position that an automatic title was taken from; 0 while it waits for one, NULL once a person named it.
    title_from BIGINT,
    import_key TEXT UNIQUE,
    last_position BIGINT NOT NULL DEFAULT 0,
    last_seq BIGINT NOT NULL DEFAULT 0,
    -- Changes up to here have their search entries. At -1, not even the first title has one.
    logged_seq BIGINT NOT NULL DEFAULT -1,
    -- Once it reaches this position, a summary may be due.
    summarise_at BIGINT NOT NULL DEFAULT 20,
    -- The lease of the node that is writing its summaries.
    summarising_until BIGINT NOT NULL DEFAULT 0,
    -- Every account is a collaborator.
    open BOOLEAN NOT NULL DEFAULT FALSE,
    locked BOOLEAN NOT NULL DEFAULT FALSE,
    archived BOOLEAN NOT NULL DEFAULT FALSE,
    agent BIGINT NOT NULL DEFAULT 1,
    -- Whether guests' turns get tools with effects, and the tokens that they may use together.
    guest_tools BOOLEAN NOT NULL DEFAULT FALSE,
    guest_budget BIGINT NOT NULL DEFAULT 1000000,
    -- Whether it has a visitor link, whose excerpt each change must be carried to.
    excerpted BOOLEAN NOT NULL DEFAULT FALSE,
    -- Its messages up to `forked_through` are copies of that conversation's, at the same positions.
    forked_from BIGINT,
    forked_through BIGINT,
    -- Nobody can read it. Its owner can restore it until it is purged.
    trashed_at BIGINT,
    purged BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    -- A run's conversation is listed among the runs alone.
    run BOOLEAN NOT NULL DEFAULT FALSE,
    -- JSON: how its turns are narrowed, for a run and its forks.
    confinement TEXT,
    -- It is not idle before this time. A post leaves it alone, and the idle job moves it up to `updated_at`.
    idle_from BIGINT NOT NULL DEFAULT 0,
    -- Set if people whom the web doesn't know of read it on a service. The threads of one channel share the number.
    channel BIGINT,
    -- For a gateway's conversation: changes up to here have their deliveries.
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
) WITHOUT ROWID;
CREATE INDEX tags_by_name ON tags (folded, conversation);

-- What one person has of a conversation for themselves.
CREATE TABLE bookmarks (
    conversation BIGINT NOT NULL,
    user_id BIGINT NOT NULL,
    pinned BOOLEAN NOT NULL,
    read_position BIGINT NOT NULL,
    PRIMARY KEY (conversation, user_id)
) WITHOUT ROWID;
CREATE INDEX bookmarks_pinned ON bookmarks (user_id, conversation) WHERE pinned;

CREATE TABLE shares (
    id INTEGER PRIMARY KEY,
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    token_hash TEXT NOT NULL UNIQUE,
    sealed_token TEXT NOT NULL,
    role TEXT NOT NULL,
    anonymous BOOLEAN NOT NULL,
    password_hash TEXT,
    -- The largest number, for never.
    expires_at BIGINT NOT NULL,
    -- The access that it gave has been taken away.
    expired BOOLEAN NOT NULL DEFAULT FALSE,
    uses BIGINT NOT NULL DEFAULT 0,
    used_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX shares_by_conversation ON shares (conversation);
CREATE INDEX shares_to_expire ON shares (expires_at) WHERE NOT expired AND expires_at <> 9223372036854775807;

-- Who has joined by a link. Someone whom the owner removed is banned from the links that existed then.
CREATE TABLE share_users (
    share_id BIGINT NOT NULL REFERENCES shares (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL REFERENCES users (id),
    banned BOOLEAN NOT NULL,
    PRIMARY KEY (share_id, user_id)
) WITHOUT ROWID;

-- What a visitor link shows.
CREATE TABLE excerpts (
    share_id BIGINT PRIMARY KEY REFERENCES shares (id) ON DELETE CASCADE,
    -- Its title, masks and files, as sealed JSON. The version rises when a live excerpt gains a mask.
    sealed_rules TEXT NOT NULL,
    rules_version BIGINT NOT NULL DEFAULT 0,
    -- For a live excerpt: later messages are added as they finish.
    follows_after BIGINT,
    last_seq BIGINT NOT NULL DEFAULT 0
);

-- An excerpt's messages, and also its feed: a row is renumbered when it changes, so its numbers tell a visitor
-- nothing of what else goes on. Position 0 says that the title, the masks or access may have changed.
CREATE TABLE excerpt_entries (
    share_id BIGINT NOT NULL REFERENCES excerpts (share_id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    -- A message that was edited after this point of the conversation's feed is withheld.
    as_of BIGINT NOT NULL,
    -- In a live excerpt: a reply that is unfinished or replaced, and will be shown if that changes.
    waiting BOOLEAN NOT NULL,
    PRIMARY KEY (share_id, position)
) WITHOUT ROWID;
CREATE INDEX excerpt_entries_by_seq ON excerpt_entries (share_id, seq);

CREATE TABLE members (
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    user_id BIGINT NOT NULL REFERENCES users (id),
    role TEXT NOT NULL,
    -- The link that they came by, or whose excerpt they read, and when it ends.
    share_id BIGINT,
    expires_at BIGINT NOT NULL,
    joined_at BIGINT NOT NULL,
    PRIMARY KEY (conversation, user_id)
) WITHOUT ROWID;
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
    mark TEXT,
    marked_by TEXT,
    pinned BOOLEAN NOT NULL DEFAULT FALSE,
    -- JSON: how full a reply's context was, and what was recalled for it.
    context TEXT,
    -- The passage is emptied once the quoted message no longer holds it.
    quote_position BIGINT,
    quote_text TEXT,
    -- JSON, so that reading a page needs no join.
    attachments TEXT,
    -- JSON: a line for each of its rows in `tool_calls`.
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
    -- The attachment that its output was copied from, and goes with.
    file BIGINT,
    input TEXT NOT NULL,
    output TEXT,
    failed BOOLEAN NOT NULL DEFAULT FALSE,
    -- JSON: references to the passages that stand for its output. They are checked for each reader.
    sources TEXT,
    -- The rest is for giving a call back to the model, and is NULL for an imported one.
    step BIGINT,
    call_id TEXT,
    text_end BIGINT,
    -- On a step's first call.
    reasoning TEXT,
    kept TEXT,
    -- When the model asked for a call, and when that had its result.
    asked_at BIGINT,
    ended_at BIGINT,
    PRIMARY KEY (conversation, position, number)
);

-- A fork's rows have the ids of the originals, and share their bytes.
CREATE TABLE attachments (
    id BIGINT NOT NULL,
    -- 0 while an import has yet to store its message.
    conversation BIGINT NOT NULL,
    -- NULL until a message lists it.
    position BIGINT,
    uploader BIGINT NOT NULL,
    name TEXT NOT NULL,
    size BIGINT NOT NULL,
    -- UTF-8, and small enough for an excerpt's masks to be applied.
    is_text BOOLEAN NOT NULL,
    -- Its text is in `passages`.
    indexed BOOLEAN NOT NULL DEFAULT FALSE,
    -- Set while no message lists it. After this time it is erased.
    expires_at BIGINT,
    PRIMARY KEY (id, conversation)
) WITHOUT ROWID;
CREATE INDEX attachments_by_message ON attachments (conversation, position);
CREATE INDEX attachments_to_index ON attachments (conversation) WHERE NOT indexed AND expires_at IS NULL;
CREATE INDEX attachments_to_erase ON attachments (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE annotations (
    conversation BIGINT NOT NULL,
    -- The number of the feed's row that made it, so ids rise with time.
    id BIGINT NOT NULL,
    position BIGINT NOT NULL,
    -- The first annotation of its thread.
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

-- A conversation's shared draft and its notes. Each is one yrs document, rewritten whole and without its deleted text.
CREATE TABLE shared_texts (
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    name TEXT NOT NULL,
    -- Rises by one with each change, so a reader can tell that it missed one.
    version BIGINT NOT NULL,
    -- The version that the last sending of the draft made.
    sent_version BIGINT NOT NULL,
    -- For the notes: the version that their search entry stands for.
    logged_version BIGINT NOT NULL DEFAULT 0,
    state BLOB NOT NULL,
    PRIMARY KEY (conversation, name)
);
CREATE INDEX notes_to_log ON shared_texts (conversation) WHERE name = 'notes' AND version > logged_version;

-- The inbox. A row holds no text. Position and annotation are 0 where they don't apply.
CREATE TABLE notices (
    id INTEGER PRIMARY KEY,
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
    -- It stopped to wait for its asker, so its reply goes on from where it is.
    paused BOOLEAN NOT NULL DEFAULT FALSE,
    -- Set from the first attempt on, so that no other takes over what this one began.
    agent BIGINT,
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

-- What people have set of a conversation's memory. Without a row it has the usual folding and no corrections.
CREATE TABLE memories (
    conversation BIGINT PRIMARY KEY,
    -- JSON.
    folding TEXT,
    corrections TEXT NOT NULL,
    corrected_by TEXT,
    corrected_seq BIGINT NOT NULL
);

-- Each version of the rolling summary, which covers the messages from the first to `through`. Snapshots refer to them.
CREATE TABLE folds (
    conversation BIGINT NOT NULL,
    through BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    -- Another reply was chosen, or one was marked wrong, so later contexts don't use it.
    outdated BOOLEAN NOT NULL DEFAULT FALSE,
    text TEXT NOT NULL,
    PRIMARY KEY (conversation, through, seq)
);
CREATE INDEX folds_in_use ON folds (conversation, through) WHERE NOT outdated;

-- The system message at `position` sums up the messages from `first` to `last`.
CREATE TABLE stages (
    conversation BIGINT NOT NULL,
    first BIGINT NOT NULL,
    last BIGINT NOT NULL,
    position BIGINT NOT NULL,
    -- NULL for an extract.
    title TEXT,
    -- Its messages have changed, so it is to be written again.
    outdated BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (conversation, first)
) WITHOUT ROWID;
CREATE INDEX stages_outdated ON stages (conversation, first) WHERE outdated;

-- The workspace-wide log that search indexes follow: a row for each text, renumbered when it changes.
-- Position 0 says that the whole conversation was purged. Below it are the title, the notes and the annotations.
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

-- What was made of a file. Its text is stored beside its bytes.
CREATE TABLE readings (
    file BIGINT PRIMARY KEY,
    about TEXT NOT NULL,
    text_bytes BIGINT NOT NULL,
    is_image BOOLEAN NOT NULL,
    is_table BOOLEAN NOT NULL
);

-- The searchable pieces of a message's files and tool results.
CREATE TABLE passages (
    conversation BIGINT NOT NULL,
    -- The number of the feed's row that made it, as for an annotation.
    id BIGINT NOT NULL,
    position BIGINT NOT NULL,
    -- NULL for a tool's result.
    file BIGINT,
    name TEXT NOT NULL,
    start BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (conversation, id)
);
CREATE INDEX passages_by_message ON passages (conversation, position, file, start);

-- Replies that drew on other conversations, a memory or a connection. The owner sees them before sharing.
CREATE TABLE outside_replies (
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    -- Another conversation's document was recalled for it.
    by_recall BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (conversation, position)
) WITHOUT ROWID;

CREATE TABLE agents (
    id INTEGER PRIMARY KEY,
    -- NULL for the default agent, which is the admins'.
    owner BIGINT REFERENCES users (id),
    folded_name TEXT NOT NULL UNIQUE,
    -- JSON.
    fields TEXT NOT NULL,
    -- JSON: a copy of that field, for conversations that have no folding of their own.
    folding TEXT
);
INSERT INTO agents (id, folded_name, fields) VALUES (1, 'assistant', '{"name": "Assistant"}');

CREATE TABLE skills (
    id INTEGER PRIMARY KEY,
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
    content BLOB NOT NULL,
    PRIMARY KEY (skill, path)
);

CREATE TABLE connections (
    id INTEGER PRIMARY KEY,
    owner BIGINT NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    kind TEXT NOT NULL,
    shared BOOLEAN NOT NULL,
    -- Sealed JSON: its address, and its OAuth client, token or variables.
    sealed TEXT NOT NULL,
    -- JSON: its tools, if they are the same for everyone; and the names of those that only read.
    tools TEXT,
    read_only TEXT
);

-- One person's authorisation of a connection.
CREATE TABLE grants (
    connection BIGINT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL,
    sealed_tokens TEXT NOT NULL,
    tools TEXT,
    PRIMARY KEY (connection, user_id)
);

-- One that is under way in someone's browser.
CREATE TABLE authorisations (
    state_hash TEXT PRIMARY KEY,
    connection BIGINT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL,
    sealed TEXT NOT NULL,
    back TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- What an agent has learnt from a message. It is used only where every reader can read that message.
CREATE TABLE learnings (
    id INTEGER PRIMARY KEY,
    agent BIGINT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    -- Set if it is about one person, and for their private conversations alone.
    user_id BIGINT,
    conversation BIGINT NOT NULL,
    position BIGINT NOT NULL,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- Set if it is for that channel's conversations alone.
    channel BIGINT
);
CREATE INDEX learnings_by_agent ON learnings (agent, created_at);
CREATE INDEX learnings_by_source ON learnings (conversation, position);

-- How far an agent has learnt from a conversation, and when to go on.
CREATE TABLE lessons (
    conversation BIGINT NOT NULL,
    agent BIGINT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    through BIGINT NOT NULL,
    due BIGINT,
    PRIMARY KEY (conversation, agent)
) WITHOUT ROWID;
CREATE INDEX lessons_due ON lessons (due) WHERE due IS NOT NULL;

-- The tokens of each reply. It holds no text, and outlasts its conversation.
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
) WITHOUT ROWID;
CREATE INDEX usage_by_user ON usage (user_id, at);

-- For a million tokens.
CREATE TABLE prices (
    model TEXT PRIMARY KEY,
    input DOUBLE PRECISION NOT NULL,
    output DOUBLE PRECISION NOT NULL
);
