use std::sync::LazyLock;
use std::time::Duration;

use cothread_app::transcript::{Applied, Transcript};
use cothread_app::wire::{Event, Message, MessagePage, Status};
use eventsource_stream::Eventsource;
use futures::stream::BoxStream;
use futures::{StreamExt, future};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

/// Keeps no idle connection, so that none outlives the test that made it or the server that it led to.
pub static HTTP: LazyLock<reqwest::Client> = LazyLock::new(|| http().pool_max_idle_per_host(0).build().unwrap());

pub fn http() -> reqwest::ClientBuilder {
    reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none())
}

#[derive(Clone)]
pub struct Client {
    pub base: String,
    pub token: String,
    pub http: reqwest::Client,
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub status: u16,
    pub body: Value,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let status = response.status().as_u16();
        assert!(status < 400 || response.headers()["content-type"] == "application/problem+json", "{response:?}");
        Self { status, body: serde_json::from_slice(&response.bytes().await.unwrap()).unwrap_or_default() }
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.status < 300, "{self:?}");
        self.body
    }

    #[track_caller]
    pub fn refused(self, status: u16, cause: &str) {
        assert!(self.status == status && self.body["detail"].as_str().unwrap().contains(cause), "{self:?}");
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

impl Client {
    pub fn new(base: &str, token: &str) -> Self {
        Self { base: base.to_owned(), token: token.to_owned(), http: HTTP.clone() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}/api/v1{path}", self.base)).bearer_auth(&self.token)
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path)).await
    }

    pub async fn send(&self, method: Method, path: &str, body: Value) -> Answer {
        Answer::to(self.request(method, path).json(&body)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.send(Method::POST, path, body).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::DELETE, path)).await
    }

    pub fn chat(&self, id: &str) -> Chat {
        Chat { client: self.clone(), id: id.to_owned() }
    }

    pub async fn create(&self) -> Chat {
        self.chat(&text(&self.post("/conversations", json!({})).await.ok()["id"]))
    }

    pub async fn import(&self, file: impl Into<reqwest::Body>) -> Answer {
        Answer::to(self.request(Method::POST, "/imports").body(file)).await
    }

    /// Imports one conversation, in which a person and a model take turns.
    pub async fn import_texts(&self, title: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Chat {
        let line =
            |(role, text): (_, &str)| json!({"conversation": title, "author": "Author", "text": text, "role": role});
        let roles = ["user", "assistant"].into_iter().cycle();
        let file: String = roles.zip(texts).map(|(role, text)| format!("{}\n", line((role, text.as_ref())))).collect();
        self.chat(&text(&self.import(file).await.ok()["conversations"][0]["id"]))
    }

    /// Waits until every message can be found.
    pub async fn indexed(&self) {
        until(async || self.get("/status").await.ok()["index_pending"] == 0).await;
    }

    pub async fn search(&self, parameters: &[(&str, &str)]) -> Answer {
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish();
        self.get(&format!("/search?{query}")).await
    }
}

/// Looks again and again until `condition` holds.
pub async fn until(condition: impl AsyncFn() -> bool) {
    while !condition().await {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// A conversation, as one person reaches it.
#[derive(Clone)]
pub struct Chat {
    pub client: Client,
    pub id: String,
}

impl Chat {
    pub fn path(&self, rest: &str) -> String {
        format!("/conversations/{}{rest}", self.id)
    }

    pub async fn get(&self, rest: &str) -> Answer {
        self.client.get(&self.path(rest)).await
    }

    pub async fn post(&self, rest: &str, body: Value) -> Answer {
        self.client.post(&self.path(rest), body).await
    }

    pub async fn act(&self, rest: &str) -> Answer {
        Answer::to(self.client.request(Method::POST, &self.path(rest))).await
    }

    pub async fn delete(&self, rest: &str) -> Answer {
        self.client.delete(&self.path(rest)).await
    }

    pub async fn edit(&self, position: i64, content: &str) -> Answer {
        self.client.send(Method::PATCH, &self.path(&format!("/messages/{position}")), json!({"content": content})).await
    }

    pub async fn write(&self, content: &str, ask: bool, reply_to: Option<i64>) -> i64 {
        let draft = json!({"client_id": rand::random::<u64>().to_string(), "content": content, "ask": ask, "reply_to": reply_to});
        self.post("/messages", draft).await.ok()["position"].as_i64().unwrap()
    }

    pub async fn say(&self, content: &str) -> i64 {
        self.write(content, false, None).await
    }

    pub async fn ask(&self, content: &str) -> i64 {
        self.write(content, true, None).await
    }

    pub async fn share(&self) -> Value {
        self.post("/shares", json!({"role": "collaborator"})).await.ok()
    }

    pub async fn invite(&self, colleague: &Client) -> Chat {
        let joined = colleague.post(&format!("/shares/{}/join", text(&self.share().await["token"])), json!({})).await;
        colleague.chat(&text(&joined.ok()["conversation_id"]))
    }

    pub async fn page(&self, query: &str) -> MessagePage {
        serde_json::from_value(self.get(&format!("/messages?{query}")).await.ok()).unwrap()
    }

    pub async fn message(&self, position: i64) -> Message {
        serde_json::from_value(self.get(&format!("/messages/{position}")).await.ok()).unwrap()
    }

    /// Every message's text and status, once no turn is left.
    pub async fn settled(&self) -> Vec<(String, Status)> {
        let open =
            |message: &Message| matches!(message.status, Status::Pending | Status::Dispatching | Status::Streaming);
        until(async || !self.page("limit=1000").await.items.iter().any(open)).await;
        self.page("limit=1000").await.items.into_iter().map(|message| (message.content, message.status)).collect()
    }

    pub async fn events(&self, query: &str) -> Events {
        Events::open(self.client.request(Method::GET, &self.path(&format!("/events?{query}")))).await
    }

    /// A page and the events after it, as a browser holds them.
    pub async fn watch(&self) -> Watcher {
        let page = self.page("limit=1000&html=true&annotations=true").await;
        Watcher {
            events: self.events(&format!("html=true&after={}", page.cursor)).await,
            transcript: Transcript::new(page),
        }
    }
}

pub struct Events(BoxStream<'static, (Option<i64>, Event)>);

impl Events {
    pub async fn open(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap().error_for_status().unwrap();
        let events = response.bytes_stream().eventsource().take_while(|event| future::ready(event.is_ok()));
        let parse = |raw: eventsource_stream::Event| {
            let event = Event::parse(&raw.event, &raw.data).unwrap();
            (raw.id.parse().ok().filter(|_| event.has_id()), event)
        };
        Self(events.map(move |event| parse(event.unwrap())).boxed())
    }

    /// `None` once the stream has ended.
    pub async fn next(&mut self) -> Option<(Option<i64>, Event)> {
        self.0.next().await
    }

    /// The events up to and including the first that is `wanted`.
    pub async fn through(&mut self, wanted: impl Fn(&Event) -> bool) -> Vec<Event> {
        let mut seen = Vec::new();
        while !seen.last().is_some_and(&wanted) {
            seen.push(self.next().await.expect("the stream ended").1);
        }
        seen
    }

    pub async fn rest(self) -> Vec<Event> {
        self.0.map(|(_, event)| event).collect().await
    }
}

pub struct Watcher {
    pub transcript: Transcript,
    pub events: Events,
}

impl Watcher {
    pub async fn until(&mut self, condition: impl Fn(&Transcript) -> bool) {
        while !condition(&self.transcript) {
            let (id, event) = self.events.next().await.expect("the stream ended");
            assert_ne!(self.transcript.apply(id, event), Applied::Gap);
        }
    }

    pub async fn until_text(&mut self, position: i64, text: &str) {
        self.until(|transcript| transcript.get(position).is_some_and(|message| message.content == text)).await;
    }
}
