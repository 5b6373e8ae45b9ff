//! Plants secrets, shares random excerpts, and searches every byte that a visitor can get.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use cothread_app::wire::{Event, Message, MessagePage, Status};
use rand::distr::{Alphanumeric, SampleString};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::support::agents::DEFAULT_AGENT;
use crate::support::client::{Chat, Client, Events};
use crate::support::model::{Call, Model};
use crate::support::server::Server;
use crate::support::sharing::{Link, typed};

const MASKS: [&str; 3] = ["Bluefalcon", "Café Übermorgen", "北极星计划"];
const SPELLINGS: [&str; 13] = [
    "Bluefalcon",
    "BLUEFALCON",
    "Ｂｌｕｅｆａｌｃｏｎ",
    "Blue**fal**con",
    "Blue`falcon`",
    "Blue\u{200b}falcon",
    "&#66;luefalcon",
    "[Blue](https://example.com/bluefalcon)falcon",
    "\n```python\nname = 'bluefalcon'\n```\n",
    "cafe\u{301} U\u{308}BERMORGEN",
    "Café\nÜbermorgen",
    "北极星计划",
    "北极~~星~~计划",
];
/// What every spelling of each mask holds, once folded.
const MASKED: [&str; 3] = ["luefalcon", "ubermorgen", "北极星计划"];
const MODEL: &str = "zqmodelname";

/// Letters and digits alone, in one case and one form.
fn folded(text: &str) -> String {
    text.nfkd().filter(|letter| letter.is_alphanumeric()).collect::<String>().to_lowercase()
}

/// Everything that is written holds a marker, a word that occurs nowhere else. The story knows which may be seen.
struct Story {
    random: StdRng,
    /// The owner's, then a collaborator's.
    chats: [Chat; 2],
    model: Model,
    /// Folded. Markers, and secrets, which are never released.
    planted: Vec<String>,
    /// The markers that a visitor was allowed at some time.
    released: BTreeSet<String>,
    /// Each file's id, position and marker.
    files: Vec<(String, i64, String)>,
    /// The reply that is being written, the rest of its text, its question and its marker.
    streaming: Option<(Call, String, i64, String)>,
    live: bool,
}

impl Story {
    fn marker(&mut self) -> String {
        let letters: String = (0..10).map(|_| self.random.random_range('a'..='z')).collect();
        self.planted.push(format!("zq{letters}"));
        format!("zq{letters}")
    }

    fn secret(&mut self) -> String {
        let value = Alphanumeric.sample_string(&mut self.random, 33) + "a1Z";
        let (secret, written) = match self.random.random_range(0..8) {
            0 => (value.clone(), format!("{}_{value}", "ghp")),
            1 => (value[26..].to_owned(), format!("postgres://app:{}@db.internal/main", &value[26..])),
            2 => (value[..12].to_owned(), format!("{}@northwind.io", value[..12].to_lowercase())),
            3 => {
                let number = format!("{} {}", self.random.random_range(200..999), self.random.random_range(1000..9999));
                (format!("415 {number}"), format!("+1 415 {number}"))
            }
            _ => return SPELLINGS.choose(&mut self.random).unwrap().to_string(),
        };
        self.planted.push(folded(&secret));
        written
    }

    /// A marker, and a text that holds it.
    fn wording(&mut self) -> (String, String) {
        let marker = self.marker();
        (marker.clone(), format!("Note {marker} says {} and then {} too.", self.secret(), self.secret()))
    }

    fn is_released(&self, message: &Message) -> bool {
        self.released.iter().any(|marker| message.content.contains(marker))
    }

    async fn post(&mut self, chat: &Chat, ask: bool, earlier: Option<i64>) -> i64 {
        let (marker, content) = self.wording();
        let mut draft = json!({"client_id": self.marker(), "content": content, "ask": ask, "reply_to": earlier});
        if let Some(position) = earlier
            && let source = chat.message(position).await
            && !source.content.is_empty()
            && source.status != Status::Streaming
        {
            draft["quote"] = json!({"position": position});
        }
        let mut file = None;
        if self.random.random_ratio(1, 3) {
            let (marker, text) = self.wording();
            let id = chat.upload(&format!("{marker} BLUEFALCON.txt"), text).await;
            draft["attachments"] = json!([id]);
            file = Some((id, marker));
        }
        let position = chat.post("/messages", draft).await.ok()["position"].as_i64().unwrap();
        self.files.extend(file.map(|(id, marker)| (id, position, marker)));
        self.released.extend(self.live.then_some(marker));
        position
    }

    /// Stops anywhere, perhaps inside a secret.
    async fn begin_reply(&mut self, question: i64) {
        let (mut call, (marker, text)) = (self.model.next().await, self.wording());
        if self.random.random() {
            call = self.model.clone().step(call, "search_history", json!({"query": self.wording().1})).await;
        }
        let (start, rest) = text.split_at(text.floor_char_boundary(self.random.random_range(20..text.len())));
        call.think(&self.wording().1);
        call.say(start);
        self.streaming = Some((call, rest.to_owned(), question, marker));
    }

    async fn end_reply(&mut self) {
        let Some((call, rest, question, marker)) = self.streaming.take() else { return };
        call.finish(&rest);
        self.chats[0].settled().await;
        if self.live && self.is_released(&self.chats[0].message(question).await) {
            self.released.insert(marker);
        }
    }

    async fn write_together(&mut self, chat: &Chat) {
        for name in ["draft", "notes", "document"] {
            chat.client.send(Method::PUT, &chat.path("/presence/page"), json!({"text": name})).await.ok();
            chat.post(&format!("/texts/{name}/updates"), json!({"update": typed(&self.wording().1).0})).await.ok();
        }
    }

    async fn step(&mut self) {
        let (owner, chat) = (self.chats[0].clone(), self.chats.choose(&mut self.random).unwrap().clone());
        let position = self.random.random_range(1..=owner.page("limit=1").await.last_position);
        let (message, idle) = (owner.message(position).await, self.streaming.is_none());
        let answer = match self.random.random_range(0..14) {
            0..4 if !idle => return self.end_reply().await,
            0..3 => {
                let question = self.post(&chat, true, None).await;
                return self.begin_reply(question).await;
            }
            3 => match chat.act(&format!("/messages/{position}/retry")).await {
                answer if answer.status == 204 => {
                    return self.begin_reply(message.question().unwrap_or(position)).await;
                }
                answer => answer,
            },
            4..7 => {
                self.post(&chat, false, Some(position)).await;
                return;
            }
            7 | 8 => chat.edit(position, &self.wording().1).await,
            9 => owner.delete(&format!("/messages/{position}")).await,
            10 => chat.post(&format!("/messages/{position}/annotations"), json!({"content": self.wording().1})).await,
            11 => chat.patch("", json!({"tags": [self.marker()]})).await,
            12 => return self.write_together(&chat).await,
            _ => chat.mark(position, Some("wrong")).await,
        };
        assert!([200, 201, 204, 403, 409].contains(&answer.status), "{answer:?}");
    }

    /// Returns the link, and the preview of it.
    async fn share(&mut self, live: bool) -> (Link, Value) {
        self.end_reply().await;
        let owner = self.chats[0].clone();
        self.post(&owner, false, None).await;
        let mut chosen = owner.page("limit=1000").await.items;
        let last = chosen.len() as i64;
        chosen.retain(|message| message.position == last || self.random.random_ratio(2, 3));
        let mut choice = json!({"masks": MASKS, "live": live});
        choice["positions"] = chosen.iter().map(|message| message.position).collect();
        chosen.retain(|message| !message.replaced && !message.deleted);
        let in_chosen =
            |marker: &&String| marker.starts_with("zq") && chosen.iter().any(|it| it.content.contains(*marker));
        self.released.extend(self.planted.iter().filter(in_chosen).cloned());
        let mut ticked = self.files.clone();
        ticked.retain(|(_, at, _)| chosen.iter().any(|message| message.position == *at) && self.random.random());
        choice["files"] = ticked.iter().map(|(id, ..)| id.as_str()).collect();
        self.released.extend(ticked.into_iter().map(|(.., marker)| marker));
        if self.random.random() {
            owner.patch("", json!({"title": self.marker()})).await.ok();
            choice["title"] = format!("About {}", self.secret()).into();
        }
        self.live = live;
        let preview = owner.preview(choice.clone()).await;
        (owner.excerpt(choice).await, preview)
    }

    /// The markers that a visitor may get now, and those of them that they must get.
    async fn visible(&self) -> (BTreeSet<String>, BTreeSet<String>) {
        let messages = self.chats[0].page("limit=1000").await.items;
        let (mut may, mut must) = (BTreeSet::new(), BTreeSet::new());
        for message in messages.iter().filter(|it| self.is_released(it) && !(self.live && it.replaced)) {
            let of_files = self.files.iter().filter(|(_, at, _)| *at == message.position).map(|(.., marker)| marker);
            let markers = self.released.iter().filter(|marker| message.content.contains(*marker));
            let markers: Vec<_> = markers.chain(of_files.filter(|it| self.released.contains(*it))).cloned().collect();
            // A reply that was replaced for a while doesn't come back once its question is withheld.
            let rivals = messages.iter().filter(|other| other.is_reply() && other.question() == message.question());
            must.extend(markers.iter().filter(|_| rivals.clone().count() < 2).cloned());
            may.extend(markers);
        }
        (may, must)
    }

    #[track_caller]
    fn assert_clean(&self, place: &str, bytes: &str, allowed: &BTreeSet<String>) {
        let untagged: String = bytes.split('<').map(|tag| tag.split_once('>').map_or(tag, |(_, text)| text)).collect();
        let searched = folded(bytes) + &folded(&untagged).repeat(usize::from(untagged != bytes));
        let found = self.planted.iter().find(|word| !allowed.contains(*word) && searched.contains(*word));
        assert_eq!(found, None, "{place}: {bytes:.3000}");
    }
}

/// A visitor's page, kept up by events.
struct Reader<'a> {
    link: &'a Link,
    events: Events,
    messages: BTreeMap<i64, Message>,
    cursor: i64,
}

impl<'a> Reader<'a> {
    async fn page(link: &Link) -> (BTreeMap<i64, Message>, i64) {
        let page: MessagePage = serde_json::from_value(link.get("/messages?html=true").await.ok()).unwrap();
        (page.items.into_iter().map(|message| (message.position, message)).collect(), page.cursor)
    }

    async fn new(link: &'a Link) -> Self {
        let (messages, cursor) = Self::page(link).await;
        let stream = link.holder.request(Method::GET, &link.path(&format!("/events?html=true&after={cursor}")));
        Self { link, events: Events::open(stream).await, messages, cursor }
    }

    /// Checks that the events lead to a fresh page, and returns them and it.
    async fn catch_up(&mut self, seed: u64) -> String {
        let ((fresh, cursor), mut seen) = (Self::page(self.link).await, String::new());
        while self.cursor < cursor {
            let (id, event) = self.events.next().await.expect("the stream ended");
            seen += &json!(event).to_string();
            self.cursor = id.unwrap_or(self.cursor);
            match event {
                Event::Message(message) => drop(self.messages.insert(message.position, *message)),
                Event::Conversation(_) => self.messages = Self::page(self.link).await.0,
                other => assert!(matches!(other, Event::Ready {} | Event::Ping {}), "seed {seed}: {other:?}"),
            }
        }
        assert_eq!(self.messages, fresh, "seed {seed}");
        seen + &json!(fresh).to_string()
    }
}

/// Every GET route and page, with every value of its parameters.
async fn addresses(story: &Story, link: &Link) -> Vec<String> {
    let owner = &story.chats[0];
    let document = owner.client.get("/openapi.json").await.ok();
    let routes = document["paths"].as_object().unwrap().iter().filter(|(_, item)| item["get"].is_object());
    let last = owner.page("limit=1").await.last_position;
    let (mut unfilled, mut addresses): (Vec<String>, _) =
        (routes.map(|(path, _)| path.clone()).chain(crate::page_routes()).collect(), Vec::new());
    while let Some(path) = unfilled.pop() {
        let Some((start, (name, end))) =
            path.split_once('{').map(|(start, rest)| (start, rest.split_once('}').unwrap()))
        else {
            let queries = match path.rsplit('/').next().unwrap() {
                "messages" => {
                    vec!["?html=true&annotations=true".into(), "?only=wrong".into(), "?around=2&limit=3".into()]
                }
                "events" => vec!["?after=0&html=true&sidebar=true".into()],
                "search" => vec!["?q=note".into(), format!("?q=note&conversation={}", owner.id)],
                "export" => ["json", "markdown", "html"].map(|format| format!("?format={format}")).into(),
                "documents" => vec![String::new(), "?q=note".into()],
                "users" => vec!["?q=".into()],
                _ => vec![String::new()],
            };
            addresses.extend(queries.iter().map(|query| format!("{path}{query}")));
            continue;
        };
        let values: Vec<String> = match name {
            "id" if start.ends_with("/agents/") => vec![DEFAULT_AGENT.into()],
            "id" if start.ends_with("/todos/") => vec![owner.client.todos("limit=1").await[0].id.clone()],
            "id" => vec![owner.id.clone()],
            "token" => vec![link.token.clone()],
            "position" if start.starts_with("/api") => (0..=last).map(|position| position.to_string()).collect(),
            "position" => vec!["1".into(), last.to_string()],
            "file" => story.files.iter().map(|(id, ..)| id.clone()).collect(),
            "number" => vec!["0".into()],
            "name" => vec!["draft".into(), "notes".into(), "document".into()],
            _ => panic!("there are no values for {{{name}}} in {path}"),
        };
        unfilled.extend(values.iter().map(|value| format!("{start}{value}{end}")));
    }
    addresses
}

/// The headers and the body; of a stream, all until it has caught up.
async fn raw(visitor: &Client, address: &str) -> String {
    let mut response = visitor.open(address).await;
    assert!(!response.status().is_server_error(), "{address}");
    let mut bytes = format!("{:?}", response.headers()).into_bytes();
    while let Some(chunk) = response.chunk().await.unwrap() {
        bytes.extend(chunk);
        if address.contains("/events") && String::from_utf8_lossy(&bytes).contains("event: ready") {
            break;
        }
    }
    if response.headers().get("content-type").is_some_and(|kind| kind == "application/zip") {
        return crate::exports::unzipped(&bytes).into_values().map(|file| String::from_utf8(file).unwrap()).collect();
    }
    // Exports hold files as Base64.
    let text = String::from_utf8(bytes).unwrap();
    let encoded =
        text.split(['"', ',']).filter(|_| address.contains("/export")).flat_map(|run| BASE64_STANDARD.decode(run));
    text.clone() + &encoded.flat_map(String::from_utf8).collect::<String>()
}

on_both_stores! {
    async fn a_visitor_gets_the_excerpt_and_nothing_else_by_any_route(store) {
        let server = Server::start_with(store, &[("COTHREAD_MODEL", MODEL)]).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let folder = server.folder.path().display().to_string();
        let (account_ids, mut arrived) = ([ada.id().await, bo.id().await], 0);
        for seed in 0..6 {
            let owner = ada.create().await;
            let mut story = Story {
                random: StdRng::seed_from_u64(seed),
                chats: [owner.clone(), owner.add(&bo).await],
                model: server.model.clone(),
                planted: MASKED.into_iter().chain(["helpful assistant", &folder]).map(folded).collect(),
                released: BTreeSet::new(),
                files: Vec::new(),
                streaming: None,
                live: false,
            };
            story.post(&owner, false, None).await;
            story.write_together(&owner).await;
            for _ in 0..16 {
                story.step().await;
            }
            let (link, preview) = story.share(seed % 2 == 1).await;
            assert_eq!(link.get("/messages?html=true").await.ok()["items"], preview["items"], "seed {seed}");
            assert_eq!(link.get("").await.ok()["title"], preview["title"], "seed {seed}");
            let account = link.join(&server.user(&format!("Eve {seed}")).await).await;
            let guest = link.guest("Vi").await;
            let mut reader = Reader::new(&link).await;
            story.write_together(&owner).await;
            for _ in 0..20 {
                story.step().await;
                story.assert_clean(&format!("seed {seed}, events"), &reader.catch_up(seed).await, &story.released);
            }

            let (conversation, learnt) = (i64::from_str_radix(&owner.id, 16).unwrap(), story.marker());
            server.execute(&format!("INSERT INTO learnings VALUES ({seed}, 1, NULL, {conversation}, 1, '{learnt}', 0)")).await;
            assert!(owner.build().await.contains("zq"));
            let noted = story.post(&owner, false, None).await;
            owner.post(&format!("/messages/{noted}/todo"), json!({"note": story.marker()})).await.ok();
            ada.indexed().await;
            let ((may, must), addresses) = (story.visible().await, addresses(&story, &link).await);
            for (visitor, is_outsider) in [(&account.client, false), (&guest.client, true), (&link.holder, true)] {
                if is_outsider {
                    // An account can look these up anyway.
                    story.planted.extend(account_ids.iter().cloned().chain([MODEL.into()]));
                }
                let mut everything = String::new();
                for address in &addresses {
                    let bytes = raw(visitor, address).await;
                    story.assert_clean(&format!("seed {seed}, {address}"), &bytes, &may);
                    everything += &bytes;
                }
                assert_eq!(must.iter().find(|marker| !everything.contains(*marker)), None, "seed {seed}");
            }
            arrived += must.len();
            story.end_reply().await;
        }
        assert!(arrived > 20, "{arrived}");
    }
}
