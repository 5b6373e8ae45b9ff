//! Socket Mode.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;
use std::time::SystemTime;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::Slack;
use crate::incoming::store;
use crate::json::{list, text, word};
use crate::socket::{self, Socket};
use crate::{Bot, Error, Event, File, Inbox, Message, Place, Press, Result, Sender, Status};

static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<([@#])([A-Z0-9]+)(?:\|([^<>]*))?>").unwrap());
static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<([^@#<>|][^<>|]*)(?:\|([^<>]*))?>").unwrap());
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?s)\n?```\n?(.+?)\n?```\n?|`[^`\n]+`|<[^<>]+>|\B(\*[^\s*](?:[^*\n]*[^\s*])?\*|~[^\s~](?:[^~\n]*[^\s~])?~)\B",
    )
    .unwrap()
});

impl Slack {
    /// Ends well when Slack asks for a new connection, as it does every few hours.
    pub async fn listen(&self, inbox: &dyn Inbox) -> Result<()> {
        let (bot, url) = self.sign_in().await?;
        let mut socket = Socket::open(&self.client, &url, socket::Message::Ping("cothread".into())).await?;
        loop {
            let envelope: Value = serde_json::from_slice(&socket.next().await?).unwrap_or_default();
            let payload = &envelope["payload"];
            let event = match text(&envelope["type"]) {
                "hello" => {
                    inbox.report(Status::Connected(bot.clone())).await;
                    None
                }
                "disconnect" if envelope["reason"] == "link_disabled" => {
                    return Err(Error::Lasting("Socket Mode has been turned off in the app's settings.".into()));
                }
                "disconnect" => return Ok(()),
                "events_api" => message(&payload["event"], &bot).map(Event::Message),
                "slash_commands" => command(payload).map(Event::Message),
                "interactive" => press(payload).map(Event::Press),
                _ => None,
            };
            if let Some(event) = event {
                store(inbox, event, None).await?;
            }
            if let Some(id) = word(&envelope["envelope_id"]) {
                socket.send(socket::Message::text(json!({"envelope_id": id}).to_string())).await?;
            }
        }
    }

    pub async fn complete(&self, message: &mut Message) {
        if let Some(name) = self.name("@", &message.sender.id).await {
            message.sender.name = name;
        }
        if !message.direct {
            message.chat_name = self.name("#", &message.place.chat).await;
        }
        let key = |found: &Captures| (found[1].to_owned(), found[2].to_owned());
        let mentioned: BTreeSet<_> = MENTION.captures_iter(&message.text).map(|found| key(&found)).collect();
        let mut names = HashMap::new();
        for mention in mentioned.into_iter().take(20) {
            names.extend(self.name(&mention.0, &mention.1).await.map(|name| (mention, name)));
        }
        let named = MENTION.replace_all(&message.text, |found: &Captures| {
            let label = found.get(3).map(|label| label.as_str()).filter(|label| !label.is_empty());
            format!("{}{}", &found[1], names.get(&key(found)).map(String::as_str).or(label).unwrap_or(&found[2]))
        });
        message.text = named.into();
    }

    async fn name(&self, sign: &str, id: &str) -> Option<String> {
        let ask = async {
            if sign == "#" {
                return Ok(word(&self.call("conversations.info", json!({"channel": id})).await?["channel"]["name"]));
            }
            let user = &self.call("users.info", json!({"user": id})).await?["user"];
            Ok([&user["profile"]["display_name"], &user["profile"]["real_name"], &user["name"]]
                .into_iter()
                .find_map(word))
        };
        self.names.get(id, ask).await
    }
}

/// A mention comes as `message` and as `app_mention`, and both give the same.
fn message(event: &Value, bot: &Bot) -> Option<Message> {
    let spoken = ["", "file_share", "thread_broadcast", "me_message", "bot_message"].contains(&text(&event["subtype"]));
    if !spoken || !["message", "app_mention"].contains(&text(&event["type"])) {
        return None;
    }
    let (chat, ts, said) = (word(&event["channel"])?, word(&event["ts"])?, text(&event["text"]));
    let user = word(&event["user"]).or_else(|| word(&event["bot_id"]))?;
    let is_bot = word(&event["bot_id"]).is_some() || user == bot.id || user == "USLACKBOT";
    let mention = MENTION.captures_iter(said).find(|found| found[2] == bot.id).map(|found| found.get_match());
    let files = list(&event["files"]).iter().filter_map(|file| {
        let name = word(&file["name"]).unwrap_or_else(|| "file".into());
        Some(File { source: word(&file["id"])?, name, size: file["size"].as_u64() })
    });
    Some(Message {
        key: format!("{chat}:{ts}"),
        order: ts.replace('.', "").parse().unwrap_or_default(),
        direct: event["channel_type"] == "im" || chat.starts_with('D'),
        place: Place { chat, thread: word(&event["thread_ts"]).filter(|thread| *thread != ts) },
        id: ts,
        chat_name: None,
        sender: Sender { name: user.clone(), id: user, is_bot },
        mentions_bot: mention.is_some(),
        text: markdown(&said[mention.filter(|found| found.start() == 0).map_or(0, |found| found.end())..]),
        files: files.collect(),
        album: None,
    })
}

/// Slack's apps send nothing that starts with a slash as a message.
fn command(payload: &Value) -> Option<Message> {
    let (chat, user, rest) = (word(&payload["channel_id"])?, word(&payload["user_id"])?, text(&payload["text"]).trim());
    let said = match text(&payload["command"]) {
        "/cothread" => {
            let rest = rest.trim_start_matches('/');
            match rest.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
                ["new", ..] | ["end" | "unlink"] | ["link", _] => format!("/{rest}"),
                _ => "/help".to_owned(),
            }
        }
        command => format!("{command} {rest}"),
    };
    Some(Message {
        key: format!("command:{}", word(&payload["trigger_id"])?),
        id: String::new(),
        order: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64,
        direct: chat.starts_with('D'),
        place: Place { chat, thread: None },
        chat_name: None,
        sender: Sender { name: user.clone(), id: user, is_bot: false },
        mentions_bot: true,
        text: markdown(&said),
        files: Vec::new(),
        album: None,
    })
}

fn press(payload: &Value) -> Option<Press> {
    Some(Press {
        key: format!("press:{}", word(&payload["trigger_id"])?),
        chat: word(&payload["channel"]["id"])?,
        user: word(&payload["user"]["id"])?,
        value: word(&payload["actions"][0]["value"])?,
    })
}

/// From `mrkdwn`. Mentions stay as they are until the names are known.
fn markdown(mrkdwn: &str) -> String {
    let marked = MARKUP.replace_all(mrkdwn, |found: &Captures| match (found.get(1), found.get(2)) {
        (Some(code), _) => format!("\n```\n{}\n```\n", code.as_str()),
        (_, Some(_)) => format!("{0}{1}{0}", &found[0][..1], &found[0]),
        _ => found[0].into(),
    });
    let linked = LINK.replace_all(&marked, |found: &Captures| {
        match (found[1].strip_prefix('!'), found.get(2).map(|label| label.as_str())) {
            (Some(_), Some(label)) => label.into(),
            (Some(group), None) => format!("@{group}"),
            // Slack made this link by itself, of a bare host or address.
            (None, Some(label)) if found[1].ends_with(label) => label.into(),
            (None, Some(label)) => format!("[{label}]({})", &found[1]),
            (None, None) => found[1].into(),
        }
    });
    linked.trim().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
