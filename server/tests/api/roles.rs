//! Every route and every page, as every role. A new one fails here until it has a row.

use std::collections::BTreeSet;

use cothread_app::wire::Status;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::agents::DEFAULT_AGENT;
use crate::support::client::{Chat, Client, text, until};
use crate::support::server::Server;
use crate::support::service::Service;
use crate::support::sharing::{Link, typed};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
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

const ROLES: [Role; 11] =
    [Owner, Collaborator, Member, Guest, LockedOut, Visitor, GuestVisitor, Holder, Stranger, Admin, Nobody];

/// A status for each of `ROLES`.
type Expected = [u16; 11];
/// A success that the OpenAPI document names.
const YES: u16 = 200;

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

const APP: &str = r#"{"name": "Count", "prompt": "Count"}"#;
const TRIGGER: &str = r#"{"on": "webhook", "instruction": "Count"}"#;
const WEBHOOK: &str = r#"{"url": "http://$SERVICE/hook", "events": ["run.finished"], "enabled": false}"#;

/// The route, who may use it, and a valid body. `C` and `M` stand for a conversation's and a message's address;
/// `{name=value}` fixes a parameter, and [`Scene::parameter`] gives the others.
const ROUTES: &[(&str, Expected, &str)] = &[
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

const PAGES: &[(&str, Expected)] = &[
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

const UNKNOWN: &str = "00000000000000ff";

struct Workspace {
    server: Server,
    owner: Client,
    /// Plays every other role that has an account, but the admin.
    actor: Client,
    bystander: Client,
    admin: Client,
    service: Service,
}

impl Workspace {
    fn gateway(&self) -> Value {
        json!({"kind": "telegram", "token": format!("{}:key", rand::random::<u32>()), "api_url": self.service.url, "paused": true})
    }

    fn provider(&self) -> Value {
        json!({"dialect": "openai_compatible", "base_url": self.server.model.url, "model": "mock"})
    }
}

/// A question with a file and an annotation, its reply, another question, a streaming reply and a queued question.
/// Whoever can write wrote the first, its annotation and the last. The excerpt holds the first two and the file.
struct Scene<'a> {
    workspace: &'a Workspace,
    role: Role,
    person: Client,
    chat: Chat,
    link: Link,
    file: String,
    annotation: String,
}

impl<'a> Scene<'a> {
    async fn new(workspace: &'a Workspace, role: Role) -> Self {
        let (chat, actor) = (workspace.owner.create().await, &workspace.actor);
        chat.add(&workspace.bystander).await;
        let author = match role {
            Collaborator | LockedOut => chat.add(actor).await,
            Member => {
                chat.patch("", json!({"workspace": true})).await.ok();
                actor.chat(&chat.id)
            }
            Guest => chat.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await,
            _ => chat.clone(),
        };
        let file = author.upload("notes.txt", "Notes").await;
        author.send(json!({"content": "A question", "ask": true, "attachments": [file]})).await.ok();
        let annotation = author.annotate(1, json!({"content": "A remark"})).await;
        chat.settled().await;
        chat.ask("Take your time").await;
        until(async || chat.page("limit=1").await.last_position == 4).await;
        author.ask("Queued").await;
        let link = chat.excerpt(json!({"positions": [1, 2], "files": [file]})).await;
        match role {
            LockedOut => drop(chat.patch("", json!({"locked": true})).await.ok()),
            Stranger | Admin | Nobody => chat.revoke(&link).await,
            _ => {}
        }
        let person = match role {
            Visitor => link.join(actor).await.client,
            GuestVisitor => link.guest("Vi").await.client,
            Holder | Nobody => link.holder.clone(),
            Stranger => actor.clone(),
            Admin => workspace.admin.clone(),
            _ => author.client,
        };
        Self { workspace, role, person, chat, link, file, annotation }
    }

    /// The id of something new of the person's own, or `otherwise` if they may make none.
    async fn own(&self, path: &str, fields: Value, otherwise: &str) -> String {
        // The owner may be acting by a read-only token.
        let person = if self.role == Owner { &self.workspace.owner } else { &self.person };
        person.post(path, fields).await.body["id"].as_str().unwrap_or(otherwise).into()
    }

    /// `area` is the first part of the address.
    async fn parameter(&self, area: &str, name: &str) -> String {
        let Workspace { server, admin, bystander, service, .. } = self.workspace;
        let (conversation, unique) = (i64::from_str_radix(&self.chat.id, 16).unwrap(), rand::random::<u32>());
        match (area, name) {
            ("conversations" | "c", "id") => self.chat.id.clone(),
            ("documents" | "library", "id") => {
                self.chat.build().await;
                self.chat.id.clone()
            }
            ("trash", "id") => {
                self.chat.delete("").await;
                self.chat.id.clone()
            }
            ("shares" | "s", "token") => self.link.token.clone(),
            (_, "position") => "1".into(),
            (_, "number") => {
                let columns = "conversation, position, number, name, input";
                server
                    .execute(&format!("INSERT INTO tool_calls ({columns}) VALUES ({conversation}, 2, 0, 'tool', '')"))
                    .await;
                "0".into()
            }
            (_, "file") => self.file.clone(),
            (_, "annotation") => self.annotation.clone(),
            (_, "share") => self.link.id.clone(),
            (_, "user") | ("users", "id") => bystander.id().await,
            ("tokens", "id") => self.own("/tokens", json!({"label": "Spare"}), UNKNOWN).await,
            ("agents", "id") => self.own("/agents", json!({"name": unique.to_string()}), DEFAULT_AGENT).await,
            ("skills", "id") => {
                self.own("/skills", json!({"name": unique.to_string(), "description": "Spare"}), UNKNOWN).await
            }
            ("apps", "id") => self.own("/apps", APP.parse().unwrap(), UNKNOWN).await,
            ("triggers", "id") => self.own("/triggers", TRIGGER.parse().unwrap(), UNKNOWN).await,
            ("hooks", "token") => {
                let trigger = bystander.post("/triggers", TRIGGER.parse().unwrap()).await.ok();
                text(&trigger["url"]).rsplit('/').next().unwrap().into()
            }
            ("runs", "id") => {
                let owner = &self.workspace.owner;
                let run = owner.make("/runs", json!({"instruction": "Count"})).await;
                owner.finished(&run).await;
                if self.role == Collaborator {
                    owner.chat(&run).add(&self.person).await;
                }
                run
            }
            ("connections", "id") => self.own("/connections", service.as_web_api(), UNKNOWN).await,
            ("learnings", "id") => {
                server
                    .execute(&format!(
                        "INSERT INTO learnings VALUES ({unique}, 1, NULL, {conversation}, 1, 'A fact', 0, NULL)"
                    ))
                    .await;
                format!("{unique:016x}")
            }
            ("todos", "id") => {
                let (owner, made) = (&self.chat.client, self.chat.act("/messages/1/todo").await.body);
                match made["id"].as_str() {
                    Some(id) => id.into(),
                    None => owner.todos("limit=1").await[0].id.clone(),
                }
            }
            ("webhooks", "id") => match self.person.get("/webhooks").await.body["items"][0]["id"].as_str() {
                Some(id) => id.into(),
                None => {
                    let fields = serde_json::from_str(&WEBHOOK.replace("$SERVICE", service.host())).unwrap();
                    self.own("/webhooks", fields, UNKNOWN).await
                }
            },
            ("invitations", "id") => text(&admin.post("/invitations", json!({})).await.ok()["id"]),
            ("welcome", "token") => {
                text(&admin.post("/invitations", json!({})).await.ok()["url"]).rsplit('/').next().unwrap().into()
            }
            ("settings", "kind") => "slack".into(),
            ("gateways", "id") => match admin.get("/gateways").await.ok()["items"][0]["id"].as_str() {
                Some(id) => id.into(),
                None => admin.make("/gateways", self.workspace.gateway()).await,
            },
            ("providers", "id") => text(&admin.post("/providers", self.workspace.provider()).await.ok()["id"]),
            _ => panic!("there is no value for {{{name}}} under /{area}"),
        }
    }

    async fn fill(&self, address: &str) -> String {
        let (area, mut parts) = (address.split('/').nth(1).unwrap(), Vec::new());
        for part in address.split('/') {
            parts.push(match part.strip_prefix('{').map(|name| name.trim_end_matches('}')) {
                Some(fixed) if fixed.contains('=') => fixed.split_once('=').unwrap().1.to_owned(),
                Some(name) => self.parameter(area, name).await,
                None => part.to_owned(),
            });
        }
        parts.join("/")
    }

    /// The status and, for a refusal, the body without what differs from one request to the next.
    async fn call(&self, method: &Method, path: &str, body: &str) -> (u16, String) {
        let (update, state_vector) = typed("Ours");
        let sending = json!({
            "client_id": "$UNIQUE", "content": "Ours", "version": 0, "state_vector": state_vector, "update": update,
        });
        let body = body.replace("$SENDING", &sending.to_string()).replace("$UPDATE", &update);
        let body = body.replace("$UNIQUE", &rand::random::<u64>().to_string());
        let body = body.replace("$PROVIDER", &self.workspace.provider().to_string());
        let body = body.replace("$GATEWAY", &self.workspace.gateway().to_string());
        let service = &self.workspace.service;
        let body = body.replace("$CONNECTION", &service.as_web_api().to_string()).replace("$SERVICE", service.host());
        let request = self.person.http.request(method.clone(), format!("{}{path}", self.person.base));
        let request = request.bearer_auth(&self.person.token).header("content-type", "application/json");
        let response = request.body(body).send().await.unwrap();
        let policy = response.headers()["content-security-policy"].to_str().unwrap().to_owned();
        let nonce = policy.split('\'').find_map(|part| part.strip_prefix("nonce-")).unwrap_or(UNKNOWN);
        let status = response.status().as_u16();
        let body = if status < 400 { String::new() } else { response.text().await.unwrap() };
        (status, self.unknown(&body).replace(nonce, ""))
    }

    fn unknown(&self, text: &str) -> String {
        text.replace(&self.chat.id, UNKNOWN).replace(&self.link.token, UNKNOWN)
    }

    /// Returns what is wrong with the answer.
    async fn check(&self, method: &Method, path: &str, body: &str, expected: &[u16]) -> Option<String> {
        let (role, answer) = (self.role, self.call(method, path, body).await);
        if !expected.contains(&answer.0) {
            return Some(format!("{role:?}: {method} {path} gave {}, not {expected:?}: {:.200}", answer.0, answer.1));
        }
        let compared = matches!(role, Stranger | Admin | Nobody) && self.unknown(path) != path;
        (compared && answer != self.call(method, &self.unknown(path), body).await)
            .then(|| format!("{role:?}: {method} {path} tells that it exists"))
    }
}

fn expanded(route: &str) -> (Method, String) {
    let route = route.replacen(" M", " C/messages/{position}", 1).replacen(" C", " /conversations/{id}", 1);
    let (method, address) = route.split_once(' ').unwrap();
    (method.parse().unwrap(), address.to_owned())
}

/// The path and the method, as the OpenAPI document spells them.
fn documented_as(route: &str) -> (String, String) {
    let (method, address) = expanded(route);
    let part = |part: &str| part.split_once('=').map_or(part.to_owned(), |(name, _)| format!("{name}}}"));
    let parts: Vec<String> = address.split('?').next().unwrap().split('/').map(part).collect();
    (format!("/api/v1{}", parts.join("/")), method.as_str().to_lowercase())
}

/// A read-only token gets what its user does from a `GET`, except links and grants, which would let it write.
async fn walk_read_only(workspace: &Workspace) -> Vec<String> {
    let (mut scene, mut faults) = (Scene::new(workspace, Owner).await, Vec::new());
    let made = workspace.owner.post("/tokens", json!({"label": "Reader", "read_only": true})).await.ok();
    scene.person.token = text(&made["token"]);
    for (route, expected, body) in ROUTES.iter().filter(|(route, ..)| !route.contains("/trash")) {
        let (method, address) = expanded(route);
        let status = match method {
            _ if ["POST /session", "POST /welcome/{token}", "POST /hooks/{token}"].contains(route) => continue,
            _ if *route == "POST /gateways/{id}/events" => continue,
            Method::GET if !route.ends_with("/shares") && !route.contains("/oauth/") => expected[0],
            _ => 403,
        };
        faults.extend(scene.check(&method, &format!("/api/v1{}", scene.fill(&address).await), body, &[status]).await);
    }
    faults
}

async fn walk(workspace: &Workspace, document: &Value) -> Vec<String> {
    let mut faults = walk_read_only(workspace).await;
    for (column, role) in ROLES.into_iter().enumerate() {
        let mut scene = Scene::new(workspace, role).await;
        for (page, expected) in PAGES {
            faults.extend(scene.check(&Method::GET, &scene.fill(page).await, "", &[expected[column]]).await);
        }
        for (route, expected, body) in ROUTES {
            let ((method, address), (path, verb)) = (expanded(route), documented_as(route));
            let named = document["paths"][path][verb]["responses"].as_object().unwrap().keys();
            let allowed = expected[column] == YES;
            let statuses = if allowed { named.flat_map(|key| key.parse()).collect() } else { vec![expected[column]] };
            let path = format!("/api/v1{}", scene.fill(&address).await);
            faults.extend(scene.check(&method, &path, body, &statuses).await);
            let changed_scene = path.contains(&scene.chat.id) || *route == "DELETE /session";
            if allowed && changed_scene && method != Method::GET || address.starts_with("/trash") {
                // Ends its turn.
                scene.chat.delete("").await;
                scene = Scene::new(workspace, role).await;
            }
        }
        assert_eq!(scene.chat.message(4).await.status, Status::Streaming, "{role:?}");
    }
    faults
}

on_both_stores! {
    async fn every_route_and_page_answers_each_role_as_expected(store) {
        let server = Server::start_with(store, &[("COTHREAD_RATE_LIMIT", "off")]).await;
        let (owner, actor, bystander) = (server.user("Ada").await, server.user("Bo").await, server.user("Cy").await);
        let admin = server.admin().await;
        for name in ["Ada", "Bo", "Admin"] {
            let link = server.last_line(&["user", "reset-password", name]).await;
            let welcome = link.strip_prefix(&server.url).unwrap();
            admin.post(welcome, json!({"name": name, "password": "long enough"})).await.ok();
        }
        let document = admin.get("/openapi.json").await.ok();
        let mut served = BTreeSet::new();
        for (path, item) in document["paths"].as_object().unwrap() {
            let verbs = item.as_object().unwrap().keys().filter(|key| *key != "parameters");
            served.extend(verbs.map(|verb| (path.clone(), verb.clone())));
        }
        let known: BTreeSet<_> = ROUTES.iter().map(|(route, ..)| documented_as(route)).collect();
        let unmatched: Vec<_> = served.symmetric_difference(&known).collect();
        assert!(unmatched.is_empty(), "ROUTES and the OpenAPI document differ in {unmatched:?}");
        let pages = PAGES.iter().map(|(page, _)| page.to_string());
        assert_eq!(crate::page_routes(), pages.collect(), "the router and PAGES differ");

        let service = Service::start(&[]).await;
        admin.put("/tool-settings", json!({"allowed_addresses": [service.host()]})).await.ok();
        let workspace = Workspace { server, owner, actor, bystander, admin, service };
        let answer = async {
            let mut unanswered = Vec::new();
            loop {
                let call = workspace.server.model.next().await;
                match call.holds("Take your time") && !call.holds("<messages>") {
                    true => unanswered.push(call),
                    false => call.finish("An answer"),
                }
            }
        };
        let faults = tokio::select! { faults = walk(&workspace, &document) => faults, faults = answer => faults };
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
