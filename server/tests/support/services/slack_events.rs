//! What Socket Mode delivers.

use serde_json::{Value, json};

use super::books::Books;
use super::{Chat, Person, Say, Shown};

fn envelope(event: &Value) -> Value {
    let payload = json!({"type": "event_callback", "team_id": "T01", "event": event});
    json!({"type": "events_api", "accepts_response_payload": false, "retry_attempt": 0, "payload": payload})
}

pub fn file(books: &Books, id: &str) -> Option<Value> {
    let ((name, bytes), url) = (books.files.get(id)?, format!("{}/files-pri/{id}", books.url));
    Some(json!({"id": id, "name": name, "size": bytes.len(), "mode": "hosted", "url_private_download": url}))
}

/// A mention in a channel comes twice.
pub fn message(books: &mut Books, ts: &str, person: &Person, chat: &Chat, say: &Say) -> Vec<Value> {
    let mut text = say.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    if text.starts_with('/') && !say.mention {
        let (command, rest) = text.split_once(' ').unwrap_or((&text, ""));
        let payload = json!({
            "command": command, "text": rest, "user_id": person.id, "channel_id": chat.id,
            "channel_name": chat.name.as_deref().unwrap_or("directmessage"), "trigger_id": format!("1.{ts}"),
        });
        return vec![json!({"type": "slash_commands", "accepts_response_payload": true, "payload": payload})];
    }
    if say.mention {
        text = format!("<@{}> {text}", books.people[0].id);
    }
    if let Some(named) = say.naming {
        text = format!("{text} <@{}>", named.id);
    }
    let mut event = json!({"type": "app_mention", "user": person.id, "text": text, "ts": ts, "channel": chat.id});
    if let Some(thread) = &chat.thread {
        event["thread_ts"] = thread.as_str().into();
    }
    if person.is_bot {
        event["bot_id"] = person.id.replace('U', "B").into();
    }
    if let Some((name, bytes)) = say.file {
        let id = books.add_file(name, bytes);
        event["files"] = json!([file(books, &id)]);
    }
    let mention = (say.mention && chat.name.is_some()).then(|| envelope(&event));
    event["type"] = "message".into();
    event["channel_type"] = if chat.name.is_some() { "channel" } else { "im" }.into();
    if say.file.is_some() {
        event["subtype"] = "file_share".into();
    }
    mention.into_iter().chain([envelope(&event)]).collect()
}

pub fn echo(books: &mut Books, ts: &str, channel: &str, thread: Option<String>, text: &str) {
    let (bot, chat) = (books.people[0].clone(), Chat { thread, ..books.chat(channel).unwrap() });
    let events = message(books, ts, &bot, &chat, &Say { text: text.trim_start_matches('/'), ..Say::default() });
    books.queue(ts.into(), events);
}

pub fn changed(books: &mut Books, ts: &str, channel: &str, text: &str) {
    let message = json!({"type": "message", "user": books.people[0].id, "text": text, "ts": ts});
    let now = format!("{}.000200", books.tick() / 1000);
    let event =
        json!({"type": "message", "subtype": "message_changed", "channel": channel, "ts": now, "message": message});
    books.queue(now, vec![envelope(&event)]);
}

pub fn press(id: &str, person: &Person, message: &Shown, value: &str) -> Value {
    let payload = json!({
        "type": "block_actions", "user": {"id": person.id}, "trigger_id": id, "channel": {"id": message.chat},
        "container": {"type": "message", "message_ts": message.id, "channel_id": message.chat},
        "actions": [{"type": "button", "value": value}],
    });
    json!({"type": "interactive", "accepts_response_payload": false, "payload": payload})
}
