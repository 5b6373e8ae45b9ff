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
