//! Events, which are the same on the long connection and the webhook.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::Feishu;
use crate::json::{list, text, word};
use crate::{Bot, Event, File, Message, Place, Press, Sender};

static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"@_(?:user_[0-9]+|all)").unwrap());

impl Feishu {
    pub async fn complete(&self, message: &mut Message) {
        let (user, chat) = (&message.sender.id, &message.place.chat);
        let ask = async { Ok(word(&self.get(&format!("contact/v3/users/{user}")).await?["data"]["user"]["name"])) };
        if let Some(name) = self.names.get(user, ask).await {
            message.sender.name = name;
        }
        if !message.direct {
            let ask = async { Ok(word(&self.get(&format!("im/v1/chats/{chat}")).await?["data"]["name"])) };
            message.chat_name = self.names.get(chat, ask).await;
        }
    }
}

pub fn read(whole: &Value, bot: &Bot) -> Option<Event> {
    let event = &whole["event"];
    match text(&whole["header"]["event_type"]) {
        "im.message.receive_v1" => message(event, bot).map(Event::Message),
        "card.action.trigger" => Some(Event::Press(Press {
            key: format!("press:{}", word(&event["token"]).or_else(|| word(&whole["header"]["event_id"]))?),
            chat: word(&event["context"]["open_chat_id"])?,
            user: word(&event["operator"]["open_id"])?,
            value: word(&event["action"]["value"]["value"])?,
        })),
        _ => None,
    }
}

fn message(event: &Value, bot: &Bot) -> Option<Message> {
    let (message, sender) = (&event["message"], &event["sender"]);
    let (id, user) = (word(&message["message_id"])?, word(&sender["sender_id"]["open_id"])?);
    let content: Value = serde_json::from_str(text(&message["content"])).ok()?;
    let (said, attached) = match text(&message["message_type"]) {
        "text" => (text(&content["text"]).to_owned(), Vec::new()),
        "post" => (rich_text(&content), list(&content["content"]).iter().flat_map(list).collect()),
        "image" | "file" | "audio" | "media" => (String::new(), vec![&content]),
        _ => return None,
    };
    let mentions = list(&message["mentions"]);
    let is_bot = |mention: &Value| mention["id"]["open_id"] == *bot.id;
    let said = MENTION.replace_all(said.trim(), |found: &Captures| {
        match mentions.iter().find(|mention| mention["key"] == found[0]) {
            Some(mention) if is_bot(mention) && found.get_match().start() == 0 => String::new(),
            Some(mention) => format!("@{}", text(&mention["name"])),
            None => found[0].replace("@_all", "@all"),
        }
    });
    let thread = word(&message["thread_id"]).map(|_| word(&message["root_id"]).unwrap_or_else(|| id.clone()));
    Some(Message {
        // A repeat can have another event id.
        key: id.clone(),
        order: word(&message["create_time"]).and_then(|time| time.parse::<i64>().ok()?.checked_mul(1000)).unwrap_or(0),
        place: Place { chat: word(&message["chat_id"])?, thread },
        direct: message["chat_type"] == "p2p",
        chat_name: None,
        sender: Sender { is_bot: sender["sender_type"] != "user" || user == bot.id, name: user.clone(), id: user },
        mentions_bot: mentions.iter().any(is_bot),
        album: None,
        text: said.trim().into(),
        files: attached.into_iter().filter_map(|element| file(&id, element)).collect(),
        id,
    })
}

fn file(message: &str, element: &Value) -> Option<File> {
    let (kind, key) =
        ["file", "image"].into_iter().find_map(|kind| Some((kind, word(&element[format!("{kind}_key")])?)))?;
    let name = word(&element["file_name"]).unwrap_or_else(|| if kind == "image" { "image.png" } else { "file" }.into());
    Some(File { source: format!("{message}/resources/{key}?type={kind}"), name, size: None })
}

fn rich_text(post: &Value) -> String {
    let lines = list(&post["content"]).iter().map(|line| list(line).iter().map(element).collect::<String>());
    word(&post["title"]).map(|title| format!("**{title}**")).into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

fn element(element: &Value) -> String {
    let words = text(&element["text"]);
    match text(&element["tag"]) {
        "at" => text(&element["user_id"]).into(),
        "a" => format!("[{words}]({})", text(&element["href"])),
        "code_block" => format!("```{}\n{}\n```", text(&element["language"]).to_lowercase(), words.trim_end()),
        "hr" => "\n---".into(),
        _ if words.trim().is_empty() => words.into(),
        _ => {
            let marks = [("bold", "**"), ("italic", "*"), ("lineThrough", "~~")];
            let marks = marks.iter().filter(|(style, _)| list(&element["style"]).iter().any(|given| given == style));
            let marked = marks.fold(words.trim().to_owned(), |text, (_, mark)| format!("{mark}{text}{mark}"));
            words.replacen(words.trim(), &marked, 1)
        }
    }
}
