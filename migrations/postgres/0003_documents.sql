CREATE INDEX conversations_to_archive ON conversations (idle_from) WHERE NOT archived AND NOT run AND trashed_at IS NULL;

CREATE TABLE documents (
    conversation BIGINT PRIMARY KEY,
    through BIGINT NOT NULL,
    built_seq BIGINT NOT NULL,
    published BOOLEAN NOT NULL DEFAULT FALSE,
    title TEXT,
    title_from BIGINT,
    by_model BOOLEAN NOT NULL DEFAULT FALSE,
    summary_due BIGINT,
    preview TEXT NOT NULL DEFAULT '',
    updated_at BIGINT NOT NULL
);
CREATE INDEX documents_published ON documents (conversation) WHERE published;
CREATE INDEX documents_to_summarise ON documents (summary_due) WHERE summary_due IS NOT NULL;
CREATE INDEX documents_to_cut ON shared_texts (conversation) WHERE name = 'document' AND version > logged_version;

CREATE TABLE document_parts (
    conversation BIGINT PRIMARY KEY,
    parts TEXT NOT NULL
);

CREATE TABLE document_pieces (
    conversation BIGINT NOT NULL,
    number BIGINT NOT NULL,
    logged BOOLEAN NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
);
CREATE INDEX document_pieces_to_log ON document_pieces (conversation, number) WHERE NOT logged;

CREATE TABLE document_requests (
    user_id BIGINT NOT NULL,
    conversation BIGINT NOT NULL,
    due BIGINT,
    PRIMARY KEY (user_id, conversation)
);
CREATE INDEX document_requests_due ON document_requests (due) WHERE due IS NOT NULL;
CREATE INDEX document_requests_open ON document_requests (user_id, due) WHERE due IS NOT NULL;
