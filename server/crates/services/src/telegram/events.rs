//! Long polling.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tokio::time::Instant;

use super::Telegram;
use crate::incoming::store;
use crate::json::{list, text, word};
use crate::{Bot, Event, File, Inbox, Message, Place, Press, Result, Sender, Status, http};

const POLL_SECONDS: u64 = 25;
/// A command that names no bot could be for any in the group.
const OWN_COMMANDS: [&str; 5] = ["/new", "/end", "/link", "/unlink", "/help"];

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// An offset confirms every update below it. Ids start anew after an idle week and differ between bots, so a cursor
/// names its bot and holds only for the day that an update is kept.
fn offset(cursor: &str, bot: &Bot) -> Option<u64> {
    let (offset, time) = cursor.strip_prefix(&format!("{}:", bot.id))?.split_once(':')?;
    offset.parse().ok().filter(|_| time.parse().is_ok_and(|time| now().abs_diff(time) < 24 * 3600))
}

impl Telegram {
    pub async fn listen(&self, cursor: &mut Option<String>, inbox: &dyn Inbox) -> Result<()> {
        let bot = self.bot().await?;
        // The first poll returns at once, to show that polling works.
        let mut seconds = 0;
        loop {
            let mut poll = json!({"timeout": seconds, "allowed_updates": ["message", "callback_query"]});
            if let Some(offset) = cursor.as_deref().and_then(|cursor| offset(cursor, &bot)) {
                poll["offset"] = offset.into();
            }
            let (asked, time) = (Instant::now(), Duration::from_secs(seconds) + http::CALL_TIME);
            let updates = self.call_with("getUpdates", poll, time, |request, poll| request.json(poll)).await?;
            if seconds == 0 {
                inbox.report(Status::Connected(bot.clone())).await;
            }
            if list(&updates).is_empty() && seconds > 0 {
                // A proxy that ends polls early must not make this spin.
                tokio::time::sleep_until(asked + Duration::from_millis(250)).await;
            }
            seconds = POLL_SECONDS;
            for update in list(&updates) {
                let after = update["update_id"].as_u64().map(|id| format!("{}:{}:{}", bot.id, id + 1, now()));
                if let Some(event) = event(update, &bot) {
                    store(inbox, event, after.clone()).await?;
                }
                *cursor = after;
                if let Some(id) = word(&update["callback_query"]["id"]) {
                    // This only stops the button's spinner.
                    self.call("answerCallbackQuery", json!({"callback_query_id": id})).await.ok();
                }
            }
        }
    }
}

fn event(update: &Value, bot: &Bot) -> Option<Event> {
    if let Some(press) = update.get("callback_query") {
        return Some(Event::Press(Press {
            key: format!("press:{}", word(&press["id"])?),
            chat: word(&press["message"]["chat"]["id"])?,
            user: word(&press["from"]["id"])?,
            value: word(&press["data"])?,
        }));
    }
    let message = &update["message"];
    let chat = word(&message["chat"]["id"])?;
    let (from, to) = match (word(&message["migrate_from_chat_id"]), word(&message["migrate_to_chat_id"])) {
        (Some(from), _) => (from, chat),
        (_, Some(to)) => (chat, to),
        _ => return spoken(message, chat, bot).map(Event::Message),
    };
    Some(Event::Moved { key: format!("moved:{from}"), from, to })
}

fn spoken(message: &Value, chat: String, bot: &Bot) -> Option<Message> {
    let (id, from) = (message["message_id"].as_i64()?, &message["from"]);
    let fields = if message["text"].is_string() { ["text", "entities"] } else { ["caption", "caption_entities"] };
    let (said, files) = (text(&message[fields[0]]), files(message));
    if said.is_empty() && files.is_empty() {
        return None;
    }
    let (said, named) = markdown(said, list(&message[fields[1]]), bot);
    let (said, commanded) = command(said, bot);
    // Every message in a topic answers the one that opened it.
    let answered = &message["reply_to_message"];
    let answers = word(&answered["from"]["id"]).as_ref() == Some(&bot.id) && answered["forum_topic_created"].is_null();
    let user = word(&from["id"])?;
    let name = format!("{} {}", text(&from["first_name"]), text(&from["last_name"])).trim().to_owned();
    Some(Message {
        key: format!("{chat}:{id}"),
        id: id.to_string(),
        // The date has whole seconds, and ids rise within a chat.
        order: message["date"].as_i64().unwrap_or_default().saturating_mul(1_000_000).saturating_add(id % 1_000_000),
        place: Place {
            chat,
            thread: word(&message["message_thread_id"]).filter(|_| message["is_topic_message"] == true),
        },
        direct: message["chat"]["type"] == "private",
        chat_name: word(&message["chat"]["title"]),
        sender: Sender {
            name: if name.is_empty() { user.clone() } else { name },
            id: user,
            // Whoever speaks as a channel or a group shares one stand-in id with all who do.
            is_bot: from["is_bot"] == true || message["sender_chat"].is_object(),
        },
        mentions_bot: named || commanded || answers,
        text: said,
        files,
        album: word(&message["media_group_id"]),
    })
}

fn files(message: &Value) -> Vec<File> {
    let largest_photo = list(&message["photo"]).last().unwrap_or(&Value::Null);
    let kinds = [
        (largest_photo, "photo.jpg"),
        (&message["document"], "file"),
        (&message["audio"], "audio"),
        (&message["voice"], "voice.ogg"),
        (&message["video"], "video.mp4"),
    ];
    let files = kinds.into_iter().filter_map(|(file, usual)| {
        let name = word(&file["file_name"]).unwrap_or_else(|| usual.into());
        Some(File { source: word(&file["file_id"])?, name, size: file["file_size"].as_u64() })
    });
    files.collect()
}

/// Takes the bot's name out of `/new@bot`, and tells whether this is a command for the bot.
fn command(said: String, bot: &Bot) -> (String, bool) {
    let (first, rest) = said.split_at(said.find(char::is_whitespace).unwrap_or(said.len()));
    match first.split_once('@') {
        Some((command, name)) if command.starts_with('/') && name.eq_ignore_ascii_case(&bot.name) => {
            (format!("{command}{rest}"), true)
        }
        _ => (said.clone(), OWN_COMMANDS.contains(&first)),
    }
}

/// Also tells whether it mentions the bot. Entities count in UTF-16, and one may lie inside another.
fn markdown(said: &str, entities: &[Value], bot: &Bot) -> (String, bool) {
    let units: Vec<_> = said.encode_utf16().collect();
    let (mut marks, mut named, mut done) = (Vec::new(), false, 0);
    for (index, entity) in entities.iter().enumerate() {
        let [start, length] = ["offset", "length"].map(|field| entity[field].as_u64().unwrap_or_default() as usize);
        let end = start.saturating_add(length);
        let Some(inside) = units.get(start..end).map(String::from_utf16_lossy) else { continue };
        let both = |mark: &str| (mark.to_owned(), mark.to_owned());
        let (open, close) = match text(&entity["type"]) {
            "mention" if inside.trim_start_matches('@').eq_ignore_ascii_case(&bot.name) => {
                (named, done) = (true, if start == 0 { end } else { done });
                continue;
            }
            "text_mention" => {
                named |= word(&entity["user"]["id"]).as_ref() == Some(&bot.id);
                ("@".into(), String::new())
            }
            "bold" => both("**"),
            "italic" => both("*"),
            "strikethrough" => both("~~"),
            "code" => both("`"),
            "pre" => (format!("\n```{}\n", text(&entity["language"])), "\n```\n".into()),
            "text_link" => ("[".into(), format!("]({})", text(&entity["url"]))),
            _ => continue,
        };
        // Markdown's marks don't close after a space.
        let end = start + inside.trim_end().encode_utf16().count();
        if start < end {
            marks.extend([(start, index as isize + 1, open), (end, -(index as isize), close)]);
        }
    }
    marks.sort();
    let mut marked = String::new();
    for (at, _, mark) in marks {
        marked += &String::from_utf16_lossy(&units[done..at.max(done)]);
        marked += &mark;
        done = at.max(done);
    }
    marked += &String::from_utf16_lossy(&units[done..]);
    (marked.trim().into(), named)
}
