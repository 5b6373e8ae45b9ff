//! Every route and every page, as every role. A new one fails here until it has a row.

mod expected;

use std::collections::BTreeSet;

use cothread_app::wire::Status;
use expected::Role::{self, *};
use expected::*;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::agents::DEFAULT_AGENT;
use crate::support::client::{Chat, Client, text, until};
use crate::support::server::Server;
use crate::support::service::Service;
use crate::support::sharing::{Link, typed};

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
