//! What each role gets from each route and page.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Owner,
    Collaborator,
    /// Has an account, and the conversation is open to the workspace.
    Member,
    Guest,
    /// A collaborator of a locked conversation.
    LockedOut,
    Visitor,
    GuestVisitor,
    /// Has an open link, and has not joined.
    Holder,
    Stranger,
    /// A stranger too.
    Admin,
    Nobody,
}
use Role::*;

pub const ROLES: [Role; 11] =
    [Owner, Collaborator, Member, Guest, LockedOut, Visitor, GuestVisitor, Holder, Stranger, Admin, Nobody];

/// A status for each of `ROLES`.
type Expected = [u16; 11];
/// A success that the OpenAPI document names.
pub const YES: u16 = 200;

const PUBLIC: Expected = [YES; 11];
const CALLERS: Expected = [YES, YES, YES, YES, YES, YES, YES, 401, YES, YES, 401];
const ACCOUNTS: Expected = [YES, YES, YES, 403, YES, YES, 403, 401, YES, YES, 401];
const ADMINS: Expected = [403, 403, 403, 403, 403, 403, 403, 401, 403, YES, 401];
const READERS: Expected = [YES, YES, YES, YES, YES, YES, YES, 401, 404, 404, 401];
const COLLABORATORS: Expected = [YES, YES, YES, YES, YES, 403, 403, 401, 404, 404, 401];
const WRITERS: Expected = [YES, YES, YES, YES, 403, 403, 403, 401, 404, 404, 401];
const WRITING_ACCOUNTS: Expected = [YES, YES, YES, 403, 403, 403, 403, 401, 404, 404, 401];
/// What was learnt in the conversation.
const LEARNT: Expected = [YES, YES, YES, 403, YES, 404, 403, 401, 404, 404, 401];
const DOCUMENT: Expected = [YES, YES, YES, YES, YES, 404, 404, 401, 404, 404, 401];
const DOCUMENT_OWNER: Expected = [YES, 403, 403, 403, 403, 404, 404, 401, 404, 404, 401];
const OWNER: Expected = [YES, 403, 403, 403, 403, 403, 403, 401, 404, 404, 401];
const TRASH: Expected = [YES, 404, 404, 403, 404, 404, 403, 401, 404, 404, 401];
/// The owner's run, which is shared with the collaborator.
const RUN_READERS: Expected = [YES, YES, 404, 403, 404, 404, 403, 401, 404, 404, 401];
const RUNNER: Expected = [YES, 403, 404, 403, 404, 404, 403, 401, 404, 404, 401];
/// The strangers present a link that was revoked.
const HOLDERS: Expected = [YES, YES, YES, YES, YES, YES, YES, YES, 404, 404, 404];

pub const APP: &str = r#"{"name": "Count", "prompt": "Count"}"#;
pub const TRIGGER: &str = r#"{"on": "webhook", "instruction": "Count"}"#;
pub const WEBHOOK: &str = r#"{"url": "http://$SERVICE/hook", "events": ["run.finished"], "enabled": false}"#;

/// The route, who may use it, and a valid body. `C` and `M` stand for a conversation's and a message's address;
/// `{name=value}` fixes a parameter, and [`Scene::parameter`] gives the others.
pub const ROUTES: &[(&str, Expected, &str)] = &[
    ("POST /session", PUBLIC, r#"{"name": "Bo", "password": "long enough"}"#),
    ("DELETE /session", CALLERS, ""),
    ("GET /me", CALLERS, ""),
    ("PUT /me/password", ACCOUNTS, r#"{"current": "long enough", "password": "long enough"}"#),
    ("GET /tokens", ACCOUNTS, ""),
    ("POST /tokens", ACCOUNTS, r#"{"label": "Script"}"#),
    ("DELETE /tokens/{id}", ACCOUNTS, ""),
    ("GET /users", ADMINS, ""),
    ("GET /users?q=b", ACCOUNTS, ""),
    ("PATCH /users/{id}", ADMINS, r#"{"disabled": false}"#),
    ("GET /invitations", ADMINS, ""),
    ("POST /invitations", ADMINS, "{}"),
    ("DELETE /invitations/{id}", ADMINS, ""),
    ("GET /welcome/{token}", PUBLIC, ""),
    ("POST /welcome/{token}", PUBLIC, r#"{"name": "$UNIQUE", "password": "long enough"}"#),
    ("GET /model", [YES, YES, YES, YES, YES, YES, 403, 401, YES, YES, 401], ""),
    ("GET /providers", ADMINS, ""),
    ("POST /providers", ADMINS, "$PROVIDER"),
    ("PUT /providers/{id}", ADMINS, "$PROVIDER"),
    ("DELETE /providers/{id}", ADMINS, ""),
    ("POST /providers/{id}/choose", ADMINS, ""),
    ("POST /providers/models", ADMINS, r#"{"fields": $PROVIDER}"#),
    ("POST /providers/test", ADMINS, r#"{"fields": $PROVIDER}"#),
    ("GET /models", ACCOUNTS, ""),
    ("GET /agents", ACCOUNTS, ""),
    ("POST /agents", ACCOUNTS, r#"{"name": "$UNIQUE"}"#),
    ("PUT /agents/{id}", ACCOUNTS, r#"{"name": "$UNIQUE"}"#),
    ("DELETE /agents/{id}", ACCOUNTS, ""),
    ("GET /agents/{id}/learnings", ACCOUNTS, ""),
    ("PATCH /learnings/{id}", LEARNT, r#"{"text": "Corrected"}"#),
    ("DELETE /learnings/{id}", LEARNT, ""),
    ("GET /skills", ACCOUNTS, ""),
    ("POST /skills", ACCOUNTS, r#"{"name": "$UNIQUE", "description": "Counts."}"#),
    ("POST /skill-archives", ACCOUNTS, "---\nname: tally\ndescription: Counts.\n---"),
    ("PATCH /skills/{id}", ACCOUNTS, r#"{"enabled": false}"#),
    ("PATCH /skills/{id}", ADMINS, r#"{"enabled": false, "shared": true}"#),
    ("DELETE /skills/{id}", ACCOUNTS, ""),
    ("GET /connections", ACCOUNTS, ""),
    ("POST /connections", ACCOUNTS, "$CONNECTION"),
    ("PATCH /connections/{id}", ADMINS, r#"{"read_only": ["get"]}"#),
    ("DELETE /connections/{id}", ACCOUNTS, ""),
    ("POST /connections/{id}/refresh", ACCOUNTS, ""),
    ("POST /connections/{id}/grant", ACCOUNTS, "{}"),
    ("DELETE /connections/{id}/grant", ACCOUNTS, ""),
    ("GET /oauth/callback?state=stale", ACCOUNTS, ""),
    ("GET /apps", ACCOUNTS, ""),
    ("POST /apps", ACCOUNTS, APP),
    ("GET /apps/{id}", ACCOUNTS, ""),
    ("PUT /apps/{id}", ACCOUNTS, APP),
    ("PATCH /apps/{id}", ACCOUNTS, r#"{"shared": false}"#),
    ("DELETE /apps/{id}", ACCOUNTS, ""),
    ("GET /apps/{id}/versions", ACCOUNTS, ""),
    ("GET /apps/{id}/versions/{number=1}", ACCOUNTS, ""),
    ("POST /apps/{id}/versions/{number=1}/restore", ACCOUNTS, ""),
    ("GET /apps/{id}/comparison?from=1", ACCOUNTS, ""),
    ("POST /apps/{id}/comparison", ACCOUNTS, APP),
    ("POST /apps/{id}/runs", ACCOUNTS, "{}"),
    ("POST /uploads?name=a.txt", ACCOUNTS, "bytes"),
    ("GET /runs", ACCOUNTS, ""),
    ("POST /runs", ACCOUNTS, r#"{"instruction": "Count"}"#),
    ("GET /runs/{id}", RUN_READERS, ""),
    ("GET /runs/{id}/replay", RUN_READERS, ""),
    ("POST /runs/{id}/debug", RUN_READERS, ""),
    ("POST /runs/{id}/cancel", RUNNER, ""),
    ("POST /runs/{id}/rerun", RUNNER, ""),
    ("GET /triggers", ACCOUNTS, ""),
    ("POST /triggers", ACCOUNTS, TRIGGER),
    ("PUT /triggers/{id}", ACCOUNTS, TRIGGER),
    ("DELETE /triggers/{id}", ACCOUNTS, ""),
    ("POST /hooks/{token}", PUBLIC, "{}"),
    ("POST /schedule-times", ACCOUNTS, r#"{"cron": "@daily"}"#),
    ("GET /time-zones", ACCOUNTS, ""),
    ("POST C/app-proposal", [YES, YES, YES, 403, YES, 403, 403, 401, 404, 404, 401], "{}"),
    ("GET /tool-settings", ADMINS, ""),
    ("PUT /tool-settings", ADMINS, r#"{"allowed_addresses": ["$SERVICE"]}"#),
    ("GET /gateways", ADMINS, ""),
    ("POST /gateways", ADMINS, "$GATEWAY"),
    ("PUT /gateways/{id}", ADMINS, "$GATEWAY"),
    ("DELETE /gateways/{id}", ADMINS, ""),
    // The service knows no such bot.
    ("POST /gateways/{id}/test", [403, 403, 403, 403, 403, 403, 403, 401, 403, 422, 401], ""),
    // It takes no webhook.
    ("POST /gateways/{id}/events", [404; 11], "{}"),
    ("GET /me/gateways", ACCOUNTS, ""),
    ("POST /gateways/{id}/link", ACCOUNTS, ""),
    ("PATCH /gateways/{id}/link", [404, 404, 404, 403, 404, 404, 403, 401, 404, 404, 401], r#"{"mentions": true}"#),
    ("DELETE /gateways/{id}/link", ACCOUNTS, ""),
    ("GET /usage", ACCOUNTS, ""),
    ("PUT /usage/price", ADMINS, r#"{"model": "mock", "input": 1, "output": 2}"#),
    ("PUT /users/{id}/token-limit", ADMINS, r#"{"tokens": null}"#),
    ("GET /status", CALLERS, ""),
    ("GET /search?q=question", CALLERS, ""),
    ("GET /events", CALLERS, ""),
    ("GET /tags", CALLERS, ""),
    ("GET /inbox", CALLERS, ""),
    ("POST /inbox/seen", CALLERS, "{}"),
    ("GET /todos", CALLERS, ""),
    ("GET /todos/{id}", [YES, YES, YES, YES, YES, 404, 404, 401, 404, 404, 401], ""),
    ("GET /todos/{id}/people", LEARNT, ""),
    ("PATCH /todos/{id}", LEARNT, r#"{"done": true}"#),
    ("POST C/messages/{position=2}/todo", COLLABORATORS, "{}"),
    ("GET /todo-rules", ADMINS, ""),
    ("PUT /todo-rules", ADMINS, r#"{"enabled": false, "times": 3, "days": 30, "responsible": []}"#),
    ("GET /webhooks", ACCOUNTS, ""),
    ("POST /webhooks", ACCOUNTS, WEBHOOK),
    ("PUT /webhooks/{id}", ACCOUNTS, WEBHOOK),
    ("POST /webhooks/{id}/secret", ACCOUNTS, ""),
    ("POST /webhooks/{id}/test", ACCOUNTS, ""),
    ("POST /webhooks/{id}/retry", ACCOUNTS, ""),
    ("DELETE /webhooks/{id}", ACCOUNTS, ""),
    ("POST /imports", ACCOUNTS, r#"{"conversation": "Old", "author": "A", "text": "Hello"}"#),
    ("GET /export", ACCOUNTS, ""),
    ("GET /conversations", CALLERS, ""),
    ("POST /conversations", ACCOUNTS, "{}"),
    ("GET C", READERS, ""),
    ("PATCH C", WRITERS, r#"{"tags": ["data"]}"#),
    ("PATCH C", OWNER, r#"{"title": "New"}"#),
    ("PATCH C", OWNER, r#"{"archived": true}"#),
    ("PATCH C", OWNER, r#"{"locked": false}"#),
    ("PATCH C", OWNER, r#"{"workspace": true}"#),
    ("DELETE C", OWNER, ""),
    ("POST /trash/{id}/restore", TRASH, ""),
    ("DELETE /trash/{id}", TRASH, ""),
    ("PATCH C/bookmark", READERS, r#"{"pinned": true, "read_position": 1}"#),
    ("GET C/events", READERS, ""),
    ("GET C/export", READERS, ""),
    ("GET C/messages/{position=2}/tools/{number}", COLLABORATORS, ""),
    // Nothing waits there.
    (
        "POST M/tools/{number=0}/decision",
        [409, 409, 409, 409, 403, 403, 403, 401, 404, 404, 401],
        r#"{"approve": true}"#,
    ),
    ("GET C/equipment", COLLABORATORS, ""),
    ("PATCH C/equipment", WRITING_ACCOUNTS, r#"{"agent_id": "0000000000000001"}"#),
    ("PATCH C/equipment", OWNER, r#"{"guest_tools": true}"#),
    ("PATCH C/equipment", OWNER, r#"{"guest_budget": 1000}"#),
    ("POST C/end", WRITING_ACCOUNTS, ""),
    ("GET C/outside-replies", COLLABORATORS, ""),
    ("GET C/related", COLLABORATORS, ""),
    ("GET C/members", COLLABORATORS, ""),
    ("POST C/members", OWNER, r#"{"name": "Admin"}"#),
    ("PATCH C/members/{user}", OWNER, r#"{"role": "owner"}"#),
    ("DELETE C/members/{user}", OWNER, ""),
    ("GET C/messages", READERS, ""),
    ("GET C/messages?only=open", COLLABORATORS, ""),
    ("POST C/messages", WRITERS, r#"{"client_id": "$UNIQUE", "content": "More"}"#),
    ("GET M", READERS, ""),
    ("GET C/messages/{position=3}", [YES, YES, YES, YES, YES, 404, 404, 401, 404, 404, 401], ""),
    ("PATCH M", WRITERS, r#"{"content": "Reworded"}"#),
    ("DELETE M", WRITERS, ""),
    ("POST M/fork", [YES, YES, YES, 403, YES, 403, 403, 401, 404, 404, 401], ""),
    ("POST C/stop", WRITERS, ""),
    ("POST M/retry", WRITERS, ""),
    ("POST C/messages/{position=2}/choose", WRITERS, ""),
    ("GET C/messages/{position=2}/context", COLLABORATORS, ""),
    ("POST C/messages/{position=5}/cancel", WRITERS, ""),
    ("POST C/messages/{position=5}/front", OWNER, ""),
    ("GET M/context?reconstruct=true", COLLABORATORS, ""),
    ("GET C/outline", COLLABORATORS, ""),
    ("GET C/memory", COLLABORATORS, ""),
    ("PATCH C/memory", WRITERS, r#"{"corrections": "It was three hours."}"#),
    ("PATCH C/memory", OWNER, r#"{"folding": {"after": 80, "keep": 50, "unit": "messages"}}"#),
    ("POST C/catch-up", COLLABORATORS, r#"{"extract": true}"#),
    ("PUT M/pin", WRITERS, ""),
    ("DELETE M/pin", WRITERS, ""),
    ("PUT M/mark", WRITERS, r#"{"mark": "decision"}"#),
    ("POST M/annotations", WRITERS, r#"{"content": "Why?"}"#),
    ("GET C/annotations", COLLABORATORS, ""),
    ("PATCH C/annotations/{annotation}", WRITERS, r#"{"content": "How?", "resolved": true}"#),
    ("DELETE C/annotations/{annotation}", WRITERS, ""),
    ("PUT C/presence/{page=one}", COLLABORATORS, "{}"),
    ("DELETE C/presence/{page=one}", COLLABORATORS, ""),
    ("GET C/texts/{name=notes}", COLLABORATORS, ""),
    ("POST C/texts/{name=notes}/sync", COLLABORATORS, "{}"),
    ("POST C/texts/{name=notes}/updates", WRITERS, r#"{"update": "$UPDATE"}"#),
    ("POST C/draft/send", WRITERS, "$SENDING"),
    ("POST C/attachments?name=a.txt", WRITERS, "bytes"),
    ("GET C/attachments/{file}", READERS, ""),
    ("GET C/attachments/{file}/text", COLLABORATORS, ""),
    ("GET /archive-settings", ADMINS, ""),
    ("PUT /archive-settings", ADMINS, r#"{"idle_days": 30}"#),
    ("GET /documents", CALLERS, ""),
    ("GET /documents/export", CALLERS, ""),
    ("GET /document-builds", ACCOUNTS, ""),
    ("POST /document-builds", ACCOUNTS, r#"{"conversation_ids": []}"#),
    ("GET /documents/{id}", DOCUMENT, ""),
    ("GET /documents/{id}/export", DOCUMENT, ""),
    ("PATCH /documents/{id}", DOCUMENT_OWNER, r#"{"published": true}"#),
    ("DELETE /documents/{id}", DOCUMENT_OWNER, ""),
    ("POST C/document", WRITING_ACCOUNTS, ""),
    ("GET /shares", ACCOUNTS, ""),
    ("GET C/shares", OWNER, ""),
    ("POST C/shares", OWNER, r#"{"role": "collaborator"}"#),
    ("POST C/shares/preview", OWNER, r#"{"role": "visitor"}"#),
    ("DELETE C/shares/{share}", OWNER, ""),
    ("GET /shares/{token}", HOLDERS, ""),
    ("GET /shares/{token}/messages", HOLDERS, ""),
    ("GET /shares/{token}/export", HOLDERS, ""),
    ("GET /shares/{token}/events", HOLDERS, ""),
    ("GET /shares/{token}/attachments/{file}", HOLDERS, ""),
    ("POST /shares/{token}/join", HOLDERS, "{}"),
];

/// 303 leads to the sign-in page.
const CALLERS_PAGE: Expected = [YES, YES, YES, YES, YES, YES, YES, 303, YES, YES, 303];
const ACCOUNTS_PAGE: Expected = [YES, YES, YES, 303, YES, YES, 303, 303, YES, YES, 303];
const READERS_PAGE: Expected = [YES, YES, YES, YES, YES, YES, YES, 303, 404, 404, 303];
const RUN_PAGE: Expected = [YES, YES, 404, 303, 404, 404, 303, 303, 404, 404, 303];
const ADMINS_PAGE: Expected = [403, 403, 403, 303, 403, 403, 303, 303, 403, YES, 303];

pub const PAGES: &[(&str, Expected)] = &[
    ("/sign-in", PUBLIC),
    ("/welcome/{token}", PUBLIC),
    ("/s/{token}", HOLDERS),
    ("/", CALLERS_PAGE),
    ("/c/{id}", READERS_PAGE),
    ("/c/{id}/m/{position}", READERS_PAGE),
    ("/inbox", CALLERS_PAGE),
    ("/library", CALLERS_PAGE),
    ("/library/{id}", [YES, YES, YES, YES, YES, 404, 404, 303, 404, 404, 303]),
    ("/settings/archiving", ADMINS_PAGE),
    ("/todos", CALLERS_PAGE),
    ("/todos/done", CALLERS_PAGE),
    ("/todos/rules", [403, 403, 403, 403, 403, 403, 403, 303, 403, YES, 303]),
    ("/todos/{id}", [YES, YES, YES, YES, YES, 404, 404, 303, 404, 404, 303]),
    ("/settings/webhooks", ACCOUNTS_PAGE),
    ("/import", ACCOUNTS_PAGE),
    ("/agents", ACCOUNTS_PAGE),
    ("/agents/skills", ACCOUNTS_PAGE),
    ("/apps", ACCOUNTS_PAGE),
    ("/apps/{id}", ACCOUNTS_PAGE),
    ("/runs", ACCOUNTS_PAGE),
    ("/runs/triggers", ACCOUNTS_PAGE),
    ("/runs/{id}", RUN_PAGE),
    ("/settings", ACCOUNTS_PAGE),
    ("/settings/connections", ACCOUNTS_PAGE),
    ("/settings/usage", ACCOUNTS_PAGE),
    ("/settings/tools", ADMINS_PAGE),
    ("/settings/gateways", ADMINS_PAGE),
    ("/settings/gateways/{kind}", ADMINS_PAGE),
    ("/settings/shares", ACCOUNTS_PAGE),
    ("/settings/people", ADMINS_PAGE),
    ("/settings/models", ADMINS_PAGE),
];
