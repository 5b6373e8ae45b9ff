//! What `getUpdates` delivers, and how.

use std::time::{Duration, Instant};

use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};

use super::books::{Books, No, State, refused};
use super::http::{Call, answer, gateway_page};
use super::socket::Open;
use super::telegram::word;
use super::{BOT_NAME, Chat, Double, Person, Say, Shown};

pub fn number(id: &str) -> i64 {
    id.parse().unwrap()
}

pub fn user(person: &Person) -> Value {
    let mut user = json!({"id": number(&person.id), "is_bot": person.is_bot, "first_name": person.name});
    if person.is_bot {
        user["username"] = person.name.as_str().into();
    }
    user
}

pub fn chat(chat: &Chat) -> Value {
    let kind = if chat.id.starts_with("-100") || chat.thread.is_some() { "supergroup" } else { "group" };
    match &chat.name {
        Some(title) => json!({"id": number(&chat.id), "type": kind, "title": title}),
        None => json!({"id": number(&chat.id), "type": "private"}),
    }
}

fn bare(books: &mut Books, id: &str, person: &Person, place: &Chat) -> Value {
    json!({"message_id": number(id), "from": user(person), "chat": chat(place), "date": books.tick() / 1000})
}

pub fn message(books: &mut Books, id: &str, person: &Person, chat: &Chat, say: &Say) -> Value {
    let units = |text: &str| text.encode_utf16().count();
    let (mut text, mut entities) = (say.text.to_owned(), Vec::new());
    if text.starts_with('/') {
        let end = text.find(' ').unwrap_or(text.len());
        if say.mention {
            text.insert_str(end, &format!("@{BOT_NAME}"));
        }
        entities.push(json!({"type": "bot_command", "offset": 0, "length": units(text.split(' ').next().unwrap())}));
    } else if say.mention {
        text = format!("@{BOT_NAME} {text}");
        entities.push(json!({"type": "mention", "offset": 0, "length": BOT_NAME.len() + 1}));
    }
    if let Some(named) = say.naming {
        let (offset, length) = (units(&text) + 1, units(&named.name));
        entities.push(json!({"type": "text_mention", "offset": offset, "length": length, "user": user(named)}));
        text = format!("{text} {}", named.name);
    }
    let mut message = bare(books, id, person, chat);
    let [text_field, entities_field] =
        if say.file.is_some() { ["caption", "caption_entities"] } else { ["text", "entities"] };
    if !text.is_empty() {
        message[text_field] = text.into();
        message[entities_field] = entities.into();
    }
    if let Some((name, bytes)) = say.file {
        let file = json!({"file_id": books.add_file(name, bytes), "file_size": bytes.len()});
        if name.ends_with(".png") {
            message["photo"] = json!([{"file_id": books.add_file(name, b"thumbnail"), "file_size": 9}, file]);
        } else {
            message["document"] = file;
            message["document"]["file_name"] = name.into();
        }
    }
    if let Some(topic) = &chat.thread {
        message["message_thread_id"] = number(topic).into();
        message["is_topic_message"] = true.into();
        // Each message of a topic answers the one that opened it, which may be the bot's.
        let opener = books.people[0].clone();
        message["reply_to_message"] = bare(books, topic, &opener, chat);
        message["reply_to_message"]["forum_topic_created"] = json!({"name": "Topic"});
    }
    json!({"message": message})
}

pub fn press(books: &mut Books, id: &str, person: &Person, message: &Shown, value: &str) -> Value {
    let (bot, chat) = (books.people[0].clone(), books.chat(&message.chat).unwrap());
    let message = bare(books, &message.id, &bot, &chat);
    json!({"callback_query": {"id": id, "from": user(person), "message": message, "chat_instance": "1", "data": value}})
}

/// Both the old chat and the new one tell of it.
pub fn upgrade(books: &mut Books, person: &Person, group: &Chat) -> Chat {
    let supergroup = Chat { id: group.id.replace('-', "-100"), ..group.clone() };
    books.chats.push(supergroup.clone());
    books.moved.insert(group.id.clone(), supergroup.id.clone());
    for (chat, field, other) in
        [(group, "migrate_to_chat_id", &supergroup), (&supergroup, "migrate_from_chat_id", group)]
    {
        let id = books.add_message(&chat.id);
        let mut message = bare(books, &id, person, chat);
        message[field] = number(&other.id).into();
        books.queue(id, vec![json!({"message": message})]);
    }
    supergroup
}

/// An offset confirms every update below it, seen or not, and a later poll ends an earlier one.
pub async fn poll(double: &Double, call: &Call) -> Response {
    let offset = call.json("offset").as_u64().unwrap_or_default();
    let wait = Duration::from_secs(call.json("timeout").as_u64().unwrap_or_default());
    let _open = (!wait.is_zero()).then(|| Open::new(double));
    let (era, poller) = double.change(|books| {
        for delivery in books.deliveries.iter_mut().filter(|delivery| delivery.update < offset) {
            if !(delivery.repeated && delivery.state == State::Waiting) {
                delivery.state = State::Acknowledged;
            }
        }
        books.poller += 1;
        (books.era, books.poller)
    });
    let started = Instant::now();
    let updates = double.watch(|books| {
        if books.era != era {
            return Some(gateway_page(StatusCode::BAD_GATEWAY));
        } else if books.revoked {
            return Some(word(No::Token));
        } else if books.webhook.is_some() {
            return Some(word(refused(409, "Conflict: can't use getUpdates method while webhook is active")));
        } else if books.poller != poller {
            return Some(word(refused(409, "Conflict: terminated by other getUpdates request")));
        }
        let mut updates = Vec::new();
        for delivery in books.deliveries.iter_mut().filter(|delivery| delivery.state != State::Acknowledged).take(100) {
            delivery.state = State::Sent(Instant::now());
            delivery.event["update_id"] = delivery.update.into();
            updates.push(delivery.event.clone());
        }
        updates.sort_by_key(|update| update["update_id"].as_u64());
        (!updates.is_empty() || started.elapsed() >= wait).then(|| answer(200, json!({"ok": true, "result": updates})))
    });
    updates.await
}
