//! Strict doubles of Slack, Telegram and Feishu on loopback, with one shape for all three.
//!
//! A call that the service would refuse as malformed, a mention of everyone and a link preview are each a fault, and
//! a fault fails the next wait.

#![allow(dead_code, reason = "the server's tests and the adapters' each use a part")]

mod books;
mod feishu;
mod feishu_card;
mod feishu_events;
mod http;
mod slack;
mod slack_blocks;
mod slack_events;
mod socket;
mod telegram;
mod telegram_events;
mod telegram_html;
mod trouble;

use std::sync::Arc;
use std::time::Duration;

use books::Books;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

/// Every token and key holds this.
pub const SECRET: &str = "zqsecret";
pub const BOT_NAME: &str = "cothread_bot";

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    Slack,
    Telegram,
    Feishu,
    /// Sends no event until [`Double::deliver_to`].
    FeishuWebhook,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Person {
    pub id: String,
    pub name: String,
    pub is_bot: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chat {
    pub id: String,
    /// `None` for a direct chat.
    pub name: Option<String>,
    pub thread: Option<String>,
}

#[derive(Clone, Default)]
pub struct Say<'a> {
    pub text: &'a str,
    /// Starts with a mention of the bot.
    pub mention: bool,
    /// Ends with a mention of this person.
    pub naming: Option<&'a Person>,
    /// Goes as an image if the name ends in `.png`.
    pub file: Option<(&'a str, &'a [u8])>,
}

/// Something that happened on the service, by its id there.
#[derive(Clone, Debug)]
pub struct Said(pub String);

/// A message of the bot's, as people see it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shown {
    pub id: String,
    pub chat: String,
    pub thread: Option<String>,
    /// Without markup, and with its note and its link's label on the last lines.
    pub text: String,
    pub bold: Vec<String>,
    pub code_blocks: Vec<String>,
    pub links: Vec<String>,
    /// Labels and values.
    pub buttons: Vec<(String, String)>,
    /// An image has no name on Telegram and Feishu.
    pub file: Option<(String, Vec<u8>)>,
    pub is_image: bool,
    pub edits: usize,
    /// A Feishu card that still shows as being written.
    pub streaming: bool,
}

#[derive(Clone)]
pub struct Double {
    pub kind: Kind,
    pub url: String,
    books: Arc<Mutex<Books>>,
    changes: watch::Sender<()>,
}

impl Double {
    pub async fn start(kind: Kind) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let books = Arc::new(Mutex::new(Books::new(kind, &url)));
        let double = Self { kind, url, books, changes: watch::Sender::new(()) };
        let router = axum::Router::new().fallback(http::serve).with_state(double.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        double
    }

    /// The body of `POST /api/v1/gateways`, which allows nobody yet.
    pub fn settings(&self) -> Value {
        let mut settings = match self.kind {
            Kind::Slack => json!({"kind": "slack", "token": slack::TOKEN, "app_token": slack::APP_TOKEN}),
            Kind::Telegram => json!({"kind": "telegram", "token": telegram::TOKEN}),
            Kind::Feishu => json!({"kind": "feishu", "token": feishu::APP_SECRET, "app_id": feishu::APP_ID}),
            Kind::FeishuWebhook => json!({
                "kind": "feishu", "token": feishu::APP_SECRET, "app_id": feishu::APP_ID, "webhook": true,
                "encrypt_key": feishu_events::ENCRYPT_KEY, "verification_token": feishu_events::VERIFICATION_TOKEN,
            }),
        };
        settings["api_url"] = self.url.as_str().into();
        settings
    }

    /// The bot under test. Slack also echoes all that it posts.
    pub fn bot(&self) -> Person {
        self.books.lock().people[0].clone()
    }

    pub fn person(&self, name: &str) -> Person {
        self.books.lock().add_person(name, false)
    }

    pub fn other_bot(&self, name: &str) -> Person {
        self.books.lock().add_person(name, true)
    }

    /// On Telegram the bot can't write here until the person has.
    pub fn direct(&self, person: &Person) -> Chat {
        self.books.lock().direct(&person.id)
    }

    pub fn group(&self, name: &str) -> Chat {
        self.books.lock().add_group(name)
    }

    /// The thread or topic that starts at a message.
    pub fn thread(&self, chat: &Chat, first: &Said) -> Chat {
        Chat { thread: Some(first.0.clone()), ..chat.clone() }
    }

    pub fn say(&self, person: &Person, chat: &Chat, text: &str) -> Said {
        self.post(person, chat, Say { text, ..Say::default() })
    }

    pub fn mention(&self, person: &Person, chat: &Chat, text: &str) -> Said {
        self.post(person, chat, Say { text, mention: true, ..Say::default() })
    }

    /// On Slack a text that starts with a slash is a slash command, which knows no thread.
    pub fn post(&self, person: &Person, chat: &Chat, say: Say) -> Said {
        self.change(|books| {
            let id = books.add_message(&chat.id);
            let events = match self.kind {
                Kind::Slack => slack_events::message(books, &id, person, chat, &say),
                Kind::Telegram => vec![telegram_events::message(books, &id, person, chat, &say)],
                Kind::Feishu | Kind::FeishuWebhook => feishu_events::message(books, &id, person, chat, &say),
            };
            books.queue(id, events)
        })
    }

    /// Telegram: photos that are sent together. The first has the caption.
    pub fn album(&self, person: &Person, chat: &Chat, caption: &str, photos: &[&[u8]]) {
        for (index, photo) in photos.iter().enumerate() {
            let text = if index == 0 { caption } else { "" };
            let say = Say { text, file: Some(("photo.png", *photo)), ..Say::default() };
            self.change(|books| {
                let id = books.add_message(&chat.id);
                let mut update = telegram_events::message(books, &id, person, chat, &say);
                update["message"]["media_group_id"] = "1357".into();
                books.queue(id, vec![update])
            });
        }
    }

    pub fn press(&self, person: &Person, message: &Shown, label: &str) -> Said {
        let (_, value) = message.buttons.iter().find(|button| button.0 == label).expect("no such button");
        self.change(|books| {
            let id = format!("press{}", books.tick());
            let event = match self.kind {
                Kind::Slack => slack_events::press(&id, person, message, value),
                Kind::Telegram => telegram_events::press(books, &id, person, message, value),
                Kind::Feishu | Kind::FeishuWebhook => feishu_events::press(&id, person, message, value),
            };
            books.queue(id, vec![event])
        })
    }

    /// Sends an event as it is: Slack's envelope without its id, Telegram's update without its id, or Feishu's event.
    pub fn emit(&self, event: Value) -> Said {
        self.change(|books| {
            let id = format!("event{}", books.tick());
            books.queue(id, vec![event])
        })
    }

    /// Telegram: makes a group a supergroup, which has another id.
    pub fn upgrade(&self, person: &Person, group: &Chat) -> Chat {
        self.change(|books| telegram_events::upgrade(books, person, group))
    }

    /// What the bot has in a chat and all its threads, or in one thread, oldest first.
    pub fn shown(&self, chat: &Chat) -> Vec<Shown> {
        self.books.lock().shown_in(chat)
    }

    pub async fn wait(&self, chat: &Chat, condition: impl Fn(&[Shown]) -> bool) -> Vec<Shown> {
        self.until("the messages", |books| Some(books.shown_in(chat)).filter(|shown| condition(shown))).await
    }

    pub async fn wait_for_text(&self, chat: &Chat, text: &str) -> Shown {
        self.until(text, |books| books.shown_in(chat).into_iter().find(|shown| shown.text.contains(text))).await
    }

    /// Waits until each delivery of it is acknowledged.
    pub async fn acknowledged(&self, said: &Said) {
        self.until("an acknowledgement", |books| books.is_acknowledged(said).then_some(())).await
    }

    pub fn is_acknowledged(&self, said: &Said) -> bool {
        self.books.lock().is_acknowledged(said)
    }

    pub async fn connected(&self) {
        self.until("a connection", |books| (books.connections > 0).then_some(())).await
    }

    pub async fn disconnected(&self) {
        self.until("the connection's end", |books| (books.connections == 0).then_some(())).await
    }

    /// Open sockets, or polls that are waiting.
    pub fn connections(&self) -> usize {
        self.books.lock().connections
    }

    pub fn faults(&self) -> Vec<String> {
        self.books.lock().faults.clone()
    }

    fn change<T>(&self, change: impl FnOnce(&mut Books) -> T) -> T {
        let result = change(&mut self.books.lock());
        self.changes.send_replace(());
        result
    }

    async fn watch<T>(&self, mut found: impl FnMut(&mut Books) -> Option<T>) -> T {
        let mut changes = self.changes.subscribe();
        loop {
            if let Some(found) = found(&mut self.books.lock()) {
                return found;
            }
            // Deliveries also fall due by time alone.
            tokio::time::timeout(Duration::from_millis(250), changes.changed()).await.ok();
        }
    }

    async fn until<T>(&self, what: &str, found: impl Fn(&Books) -> Option<T>) -> T {
        let found = self.watch(|books| {
            assert!(books.faults.is_empty(), "{:?} found faults: {:#?}", self.kind, books.faults);
            found(books)
        });
        let found = tokio::time::timeout(Duration::from_secs(50), found).await;
        found.unwrap_or_else(|_| panic!("{:?} waited in vain for {what}: {:#?}", self.kind, self.books.lock().shown))
    }
}
