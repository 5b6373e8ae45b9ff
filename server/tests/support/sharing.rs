//! Links, people, annotations and files, as the tests and the benchmarks use them.

use base64::prelude::{BASE64_STANDARD, Engine};
use cothread_app::wire::Event;
use reqwest::Method;
use serde_json::{Value, json};
use yrs::updates::encoder::Encode;
use yrs::{ReadTxn, Text, Transact};

use super::client::{Answer, Chat, Client, Events, text};

pub struct Link {
    pub id: String,
    pub token: String,
    /// Someone who holds the link and is not signed in.
    pub holder: Client,
}

impl Link {
    pub fn path(&self, rest: &str) -> String {
        format!("/shares/{}{rest}", self.token)
    }

    pub async fn get(&self, rest: &str) -> Answer {
        self.holder.get(&self.path(rest)).await
    }

    /// The text of each message in its excerpt.
    pub async fn texts(&self) -> Vec<String> {
        each(&self.get("/messages?limit=1000").await.ok(), "content").iter().map(text).collect()
    }

    pub async fn listen(&self) -> Events {
        Events::open(self.holder.request(Method::GET, &self.path("/events"))).await.ready().await
    }

    pub async fn join(&self, person: &Client) -> Chat {
        person.chat(&text(&person.post(&self.path("/join"), json!({})).await.ok()["conversation_id"]))
    }

    pub async fn guest(&self, name: &str) -> Chat {
        let joined = self.holder.post(&self.path("/join"), json!({"name": name})).await.ok();
        Client::new(&self.holder.base, &text(&joined["token"])).chat(&text(&joined["conversation_id"]))
    }
}

/// One field of each of a list's items.
pub fn each(list: &Value, field: &str) -> Vec<Value> {
    list["items"].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// The update and the state vector of a new writer who has typed `content` into a shared text.
pub fn typed(content: &str) -> (String, String) {
    let doc = yrs::Doc::with_client_id(rand::random::<u32>().into());
    doc.get_or_insert_text("text").push(&mut doc.transact_mut(), content);
    let state = doc.transact();
    let update = state.encode_diff_v1(&yrs::StateVector::default());
    (BASE64_STANDARD.encode(update), BASE64_STANDARD.encode(state.state_vector().encode_v1()))
}

impl Events {
    pub async fn ready(mut self) -> Self {
        self.through(|event| *event == Event::Ready {}).await;
        self
    }
}

impl Client {
    pub async fn id(&self) -> String {
        text(&self.get("/me").await.ok()["id"])
    }

    pub async fn open(&self, page: &str) -> reqwest::Response {
        self.http.get(format!("{}{page}", self.base)).bearer_auth(&self.token).send().await.unwrap()
    }

    pub async fn titles(&self, query: &str) -> Vec<Value> {
        each(&self.get(&format!("/conversations?{query}")).await.ok(), "title")
    }
}

impl Chat {
    pub async fn patch(&self, rest: &str, body: Value) -> Answer {
        self.client.send(Method::PATCH, &self.path(rest), body).await
    }

    pub async fn listen(&self) -> Events {
        self.events("").await.ready().await
    }

    pub async fn link(&self, terms: Value) -> Link {
        let share = self.post("/shares", terms).await.ok();
        let holder = Client { token: String::new(), ..self.client.clone() };
        Link { id: text(&share["id"]), token: text(&share["token"]), holder }
    }

    /// A visitor link that needs no sign-in.
    pub async fn excerpt(&self, mut choice: Value) -> Link {
        (choice["role"], choice["anonymous"]) = ("visitor".into(), true.into());
        self.link(choice).await
    }

    pub async fn preview(&self, mut choice: Value) -> Value {
        choice["role"] = "visitor".into();
        self.post("/shares/preview", choice).await.ok()
    }

    pub async fn revoke(&self, link: &Link) {
        self.delete(&format!("/shares/{}", link.id)).await.ok();
    }

    /// Adds a collaborator by name.
    pub async fn add(&self, colleague: &Client) -> Chat {
        self.post("/members", json!({"name": colleague.get("/me").await.ok()["name"]})).await.ok();
        colleague.chat(&self.id)
    }

    /// Posts for people, unless `draft` says to ask.
    pub async fn send(&self, mut draft: Value) -> Answer {
        draft["client_id"] = rand::random::<u64>().to_string().into();
        draft["ask"] = (draft["ask"] == true).into();
        self.post("/messages", draft).await
    }

    pub async fn annotate(&self, position: i64, annotation: Value) -> String {
        text(&self.post(&format!("/messages/{position}/annotations"), annotation).await.ok()["id"])
    }

    pub async fn mark(&self, position: i64, mark: Option<&str>) -> Answer {
        self.client.send(Method::PUT, &self.path(&format!("/messages/{position}/mark")), json!({"mark": mark})).await
    }

    pub async fn upload(&self, name: &str, bytes: impl Into<reqwest::Body>) -> String {
        let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
        let request = self.client.request(Method::POST, &self.path(&format!("/attachments?name={name}")));
        text(&Answer::to(request.body(bytes)).await.ok()["id"])
    }

    pub async fn download(&self, file: &str) -> reqwest::Response {
        self.client.open(&format!("/api/v1{}", self.path(&format!("/attachments/{file}")))).await
    }

    pub async fn fork(&self, position: i64) -> Chat {
        self.client.chat(&text(&self.act(&format!("/messages/{position}/fork")).await.ok()["id"]))
    }

    pub async fn purge(&self) {
        self.delete("").await.ok();
        self.client.delete(&format!("/trash/{}", self.id)).await.ok();
    }

    pub async fn texts(&self) -> Vec<String> {
        self.page("limit=1000").await.items.into_iter().map(|message| message.content).collect()
    }
}
