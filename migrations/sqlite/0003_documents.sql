CREATE INDEX conversations_to_archive ON conversations (idle_from) WHERE NOT archived AND NOT run AND trashed_at IS NULL;

-- A conversation's knowledge document. Its text is the shared text `document`.
CREATE TABLE documents (
    conversation INTEGER PRIMARY KEY,
    -- It was built from the messages up to `through`, as they were at this point of the feed.
    through BIGINT NOT NULL,
    built_seq BIGINT NOT NULL,
    published BOOLEAN NOT NULL DEFAULT FALSE,
    -- While it is published: the conversation's title and `title_from` as they were then.
    title TEXT,
    title_from BIGINT,
    -- The model wrote its summary.
    by_model BOOLEAN NOT NULL DEFAULT FALSE,
    -- When the model is to write it, or the lease of the node that is waiting for that.
    summary_due BIGINT,
    preview TEXT NOT NULL DEFAULT '',
    updated_at BIGINT NOT NULL
);
CREATE INDEX documents_published ON documents (conversation) WHERE published;
CREATE INDEX documents_to_summarise ON documents (summary_due) WHERE summary_due IS NOT NULL;
CREATE INDEX documents_to_cut ON shared_texts (conversation) WHERE name = 'document' AND version > logged_version;

-- JSON: which characters of the text were built, and from which messages.
CREATE TABLE document_parts (
    conversation INTEGER PRIMARY KEY,
    parts TEXT NOT NULL
);

-- What search indexes of a document: its title, then its passages. One that has gone keeps an empty row.
CREATE TABLE document_pieces (
    conversation BIGINT NOT NULL,
    number BIGINT NOT NULL,
    -- Its search entry stands for this text.
    logged BOOLEAN NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
);
CREATE INDEX document_pieces_to_log ON document_pieces (conversation, number) WHERE NOT logged;

-- Documents that someone asked for together. Their rows go when the last is built.
CREATE TABLE document_requests (
    user_id BIGINT NOT NULL,
    conversation BIGINT NOT NULL,
    -- NULL once it is built.
    due BIGINT,
    PRIMARY KEY (user_id, conversation)
) WITHOUT ROWID;
CREATE INDEX document_requests_due ON document_requests (due) WHERE due IS NOT NULL;
CREATE INDEX document_requests_open ON document_requests (user_id, due) WHERE due IS NOT NULL;
