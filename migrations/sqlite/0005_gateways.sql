CREATE TABLE gateways (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    -- The admin who owns its groups' conversations, and those of people with no linked account.
    owner BIGINT NOT NULL REFERENCES users (id),
    -- A hash that names the bot, which two gateways must not share.
    fingerprint TEXT NOT NULL UNIQUE,
    -- Sealed JSON: what the bot signs in with.
    sealed TEXT NOT NULL,
    -- JSON: its settings, without the secrets.
    fields TEXT NOT NULL,
    paused BOOLEAN NOT NULL,
    lease BIGINT,
    held_until BIGINT NOT NULL DEFAULT 0,
    -- Where Telegram's updates go on.
    cursor TEXT,
    status TEXT NOT NULL DEFAULT 'connecting',
    bot TEXT,
    last_error TEXT,
    last_error_at BIGINT,
    created_at BIGINT NOT NULL
);

CREATE TABLE gateway_people (
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    -- The service's id.
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    -- The guest who writes for them while they have no linked account.
    stand_in BIGINT,
    account BIGINT,
    -- The direct chat in which they linked it, and whether their mentions go there.
    channel TEXT,
    mentions BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (gateway, person)
);
CREATE UNIQUE INDEX gateway_people_by_account ON gateway_people (account, gateway) WHERE account IS NOT NULL;

-- People and groups that addressed the bot and got no answer, for an admin to allow.
CREATE TABLE gateway_strangers (
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    is_group BOOLEAN NOT NULL,
    name TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (gateway, id)
);

CREATE TABLE gateway_codes (
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    account BIGINT NOT NULL,
    code_hash TEXT NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (gateway, account)
);

-- What a service sent. It is `new`, then `done` and only a key; talk that no conversation takes yet is `parked`.
CREATE TABLE gateway_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    event_key TEXT NOT NULL,
    channel TEXT NOT NULL,
    -- Empty outside a thread.
    thread TEXT NOT NULL,
    message TEXT NOT NULL,
    said_at BIGINT NOT NULL,
    state TEXT NOT NULL DEFAULT 'new',
    -- It was parked, so it starts no turn.
    replayed BOOLEAN NOT NULL DEFAULT FALSE,
    attempts BIGINT NOT NULL DEFAULT 0,
    received_at BIGINT NOT NULL,
    sealed TEXT,
    UNIQUE (gateway, event_key)
);
CREATE INDEX gateway_events_new ON gateway_events (gateway, channel, said_at, id) WHERE state = 'new';
CREATE INDEX gateway_events_parked ON gateway_events (gateway, channel, thread, said_at) WHERE state = 'parked';
CREATE INDEX gateway_events_by_age ON gateway_events (received_at);

-- A conversation's place on a service.
CREATE TABLE gateway_chats (
    conversation BIGINT PRIMARY KEY,
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    channel TEXT NOT NULL,
    thread TEXT NOT NULL,
    name TEXT NOT NULL,
    -- For a direct chat: with whom, and the account to which it is private.
    person TEXT,
    account BIGINT,
    -- Set once the chat has moved on. Messages after this position stay on the web.
    through BIGINT
);
CREATE INDEX gateway_chats_by_channel ON gateway_chats (gateway, channel);
CREATE UNIQUE INDEX gateway_chats_current ON gateway_chats (gateway, channel, thread) WHERE through IS NULL;

-- What the bot has sent or has to send: a message's copy, a notice of a mention, or a note of its own.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    channel TEXT NOT NULL,
    thread TEXT NOT NULL,
    direct BOOLEAN NOT NULL,
    conversation BIGINT,
    position BIGINT,
    -- The message came from the service, so it needs no copy.
    inbound BOOLEAN NOT NULL DEFAULT FALSE,
    notice BIGINT,
    note TEXT,
    -- JSON: the service's id and a digest for each piece that was sent.
    pieces TEXT,
    calls BIGINT NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- Rises when the message changes.
    version BIGINT NOT NULL DEFAULT 0,
    -- NULL while the service has all of it.
    due BIGINT,
    UNIQUE (conversation, position)
);
CREATE INDEX deliveries_due ON deliveries (gateway, channel, id) WHERE due IS NOT NULL;

CREATE INDEX conversations_by_channel ON conversations (channel) WHERE channel IS NOT NULL;
CREATE INDEX conversations_to_relay ON conversations (id) WHERE last_seq > relayed_seq;
