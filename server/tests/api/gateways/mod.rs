//! One suite of behaviours over Slack, Telegram and Feishu, each played by its strict double.

/// Declares tests that take a service and a store. Each runs on every service with SQLite; one that names a service
/// after `+` also runs on that with PostgreSQL.
macro_rules! on_each_service {
    ($(async fn $name:ident($kind:ident, $store:ident) $(+ $also:ident)? $body:block)*) => {$(
        mod $name {
            use super::*;

            async fn test($kind: crate::support::services::Kind, $store: crate::support::server::Store) $body

            on_each_service!(@case slack, Slack, Sqlite);
            on_each_service!(@case telegram, Telegram, Sqlite);
            on_each_service!(@case feishu, Feishu, Sqlite);
            $(on_each_service!(@case postgres, $also, Postgres);)?
        }
    )*};
    (@case $name:ident, $kind:ident, $store:ident) => {
        #[tokio::test]
        async fn $name() {
            let (kind, store) = (crate::support::services::Kind::$kind, crate::support::server::Store::$store);
            crate::unless_stuck(test(kind, store)).await;
        }
    };
}

mod chats;
mod delivery;
mod linking;
mod memory;
mod policy;
mod replies;
mod settings;

use serde_json::{Value, json};

use crate::support::client::{self, Client, text, until};
use crate::support::model::Call;
use crate::support::server::{Server, Store};
use crate::support::services::{Chat, Double, Kind, Person, Said, Shown};

/// A server with one gateway, on which Bo is allowed.
struct Scene {
    server: Server,
    service: Double,
    admin: Client,
    /// The gateway's address in the API.
    path: String,
    bo: Person,
    /// Bo's.
    direct: Chat,
}

impl Scene {
    async fn start(kind: Kind, store: Store) -> Self {
        Self::on(Server::start(store).await, kind).await
    }

    async fn on(server: Server, kind: Kind) -> Self {
        let (service, admin) = (Double::start(kind).await, server.admin().await);
        let (bo, mut fields) = (service.person("Bo"), service.settings());
        fields["allowed_users"] = json!([bo.id]);
        let path = format!("/gateways/{}", admin.make("/gateways", fields).await);
        Self { direct: service.direct(&bo), server, service, admin, path, bo }
    }

    /// As the admins' page shows it.
    async fn gateway(&self) -> Value {
        self.admin.get("/gateways").await.ok()["items"][0].clone()
    }

    async fn change(&self, changes: Value) {
        let mut fields = self.gateway().await["fields"].clone();
        fields.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.admin.put(&self.path, fields).await.ok();
    }

    /// Waits until an event has been handled, and nothing is on its way.
    async fn handled(&self, said: Said) {
        self.service.acknowledged(&said).await;
        until(async || self.gateway().await["waiting"] == 0).await;
    }

    async fn ask(&self, person: &Person, chat: &Chat, question: &str) -> Call {
        match chat.name {
            Some(_) => self.service.mention(person, chat, question),
            None => self.service.say(person, chat, question),
        };
        self.server.model.next().await
    }

    async fn answer(&self, call: Call, chat: &Chat, answer: &str) -> Shown {
        call.finish(answer);
        self.service.wait_for_text(chat, answer).await
    }

    /// One turn. Returns all that the model was sent, and the reply.
    async fn exchange(&self, person: &Person, chat: &Chat, question: &str, answer: &str) -> (String, Shown) {
        let call = self.ask(person, chat, question).await;
        (call.request.to_string(), self.answer(call, chat, answer).await)
    }

    /// Links a new account with the person's name.
    async fn link(&self, person: &Person) -> Client {
        let (account, direct) = (self.server.user(&person.name).await, self.service.direct(person));
        self.service.say(person, &direct, &format!("/link {}", self.code(&account).await));
        self.service.wait_for_text(&direct, "now linked").await;
        account
    }

    async fn code(&self, account: &Client) -> String {
        text(&account.post(&format!("{}/link", self.path), json!({})).await.ok()["code"])
    }
}

/// Where a group's conversation goes on after a reply: on Slack, in its thread.
fn place_of(group: &Chat, reply: &Shown) -> Chat {
    Chat { thread: reply.thread.clone(), ..group.clone() }
}

/// The conversation that a reply links to, as `reader` reaches it.
fn on_the_web(reader: &Client, reply: &Shown) -> client::Chat {
    reader.chat(&cothread_app::paths::named_conversation(reply.links.last().expect("it has no link")).0)
}

fn holding(shown: &[Shown], text: &str) -> usize {
    shown.iter().filter(|shown| shown.text.contains(text)).count()
}
