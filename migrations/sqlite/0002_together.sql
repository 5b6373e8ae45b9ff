-- A conversation's shared draft and its notes. Each is one yrs document, rewritten whole and without its deleted text.
CREATE TABLE shared_texts (
    conversation BIGINT NOT NULL REFERENCES conversations (id),
    name TEXT NOT NULL,
    -- Rises by one with each change, so a reader can tell that it missed one.
    version BIGINT NOT NULL,
    -- The version that the last sending of the draft made.
    sent_version BIGINT NOT NULL,
    state BLOB NOT NULL,
    PRIMARY KEY (conversation, name)
);
