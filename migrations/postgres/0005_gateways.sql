-- The same schema as ../sqlite/0005_gateways.sql, whose comments explain the columns.

CREATE TABLE gateways (
    id BIGINT PRIMARY KEY,
    kind TEXT NOT NULL,
    owner BIGINT NOT NULL REFERENCES users (id),
    fingerprint TEXT NOT NULL UNIQUE,
    sealed TEXT NOT NULL,
    fields TEXT NOT NULL,
    paused BOOLEAN NOT NULL,
    lease BIGINT,
    held_until BIGINT NOT NULL DEFAULT 0,
    cursor TEXT,
    status TEXT NOT NULL DEFAULT 'connecting',
    bot TEXT,
    last_error TEXT,
    last_error_at BIGINT,
    created_at BIGINT NOT NULL
);

CREATE TABLE gateway_people (
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    stand_in BIGINT,
    account BIGINT,
    channel TEXT,
    mentions BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (gateway, person)
);
CREATE UNIQUE INDEX gateway_people_by_account ON gateway_people (account, gateway) WHERE account IS NOT NULL;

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

CREATE TABLE gateway_events (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    event_key TEXT NOT NULL,
    channel TEXT NOT NULL,
    thread TEXT NOT NULL,
    message TEXT NOT NULL,
    said_at BIGINT NOT NULL,
    state TEXT NOT NULL DEFAULT 'new',
    replayed BOOLEAN NOT NULL DEFAULT FALSE,
    attempts BIGINT NOT NULL DEFAULT 0,
    received_at BIGINT NOT NULL,
    sealed TEXT,
    UNIQUE (gateway, event_key)
);
CREATE INDEX gateway_events_new ON gateway_events (gateway, channel, said_at, id) WHERE state = 'new';
CREATE INDEX gateway_events_parked ON gateway_events (gateway, channel, thread, said_at) WHERE state = 'parked';
CREATE INDEX gateway_events_by_age ON gateway_events (received_at);

CREATE TABLE gateway_chats (
    conversation BIGINT PRIMARY KEY,
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    channel TEXT NOT NULL,
    thread TEXT NOT NULL,
    name TEXT NOT NULL,
    person TEXT,
    account BIGINT,
    through BIGINT
);
CREATE INDEX gateway_chats_by_channel ON gateway_chats (gateway, channel);
CREATE UNIQUE INDEX gateway_chats_current ON gateway_chats (gateway, channel, thread) WHERE through IS NULL;

CREATE TABLE deliveries (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    gateway BIGINT NOT NULL REFERENCES gateways (id) ON DELETE CASCADE,
    channel TEXT NOT NULL,
    thread TEXT NOT NULL,
    direct BOOLEAN NOT NULL,
    conversation BIGINT,
    position BIGINT,
    inbound BOOLEAN NOT NULL DEFAULT FALSE,
    notice BIGINT,
    note TEXT,
    pieces TEXT,
    calls BIGINT NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    version BIGINT NOT NULL DEFAULT 0,
    due BIGINT,
    UNIQUE (conversation, position)
);
CREATE INDEX deliveries_due ON deliveries (gateway, channel, id) WHERE due IS NOT NULL;

CREATE INDEX conversations_by_channel ON conversations (channel) WHERE channel IS NOT NULL;
CREATE INDEX conversations_to_relay ON conversations (id) WHERE last_seq > relayed_seq;
