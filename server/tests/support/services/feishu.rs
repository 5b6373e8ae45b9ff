//! Feishu's open API.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::books::{Books, No, Rate, refused, require};
use super::http::{Call, answer, gateway_page, is_image, text};
use super::{BOT_NAME, SECRET, Shown, feishu_card, socket};

pub const APP_ID: &str = "cli_a0000001";
pub const APP_SECRET: &str = "zqsecret-app";

const SENDS: Rate = Rate(5, 200);
const CARD_UPDATES: Rate = Rate(10, 100);

/// A card that is kept apart from the one message that shows it.
pub struct Card {
    json: Value,
    sequence: u64,
    message: Option<String>,
}

pub fn word(no: No) -> Response {
    let failure = |code: u64, why: &str| answer(400, json!({"code": code, "msg": why}));
    match no {
        No::Wait(seconds) => {
            let wait = [("x-ogw-ratelimit-reset", seconds.to_string())];
            (StatusCode::TOO_MANY_REQUESTS, wait, failure(99991400, "request trigger frequency limit")).into_response()
        }
        No::Down => gateway_page(StatusCode::SERVICE_UNAVAILABLE),
        No::Token => failure(99991663, "Invalid access token for authorization."),
        No::Permission => failure(99991672, "Access denied. One of the following scopes is required: [some:scope]"),
        No::Refused(code, why) | No::Malformed(code, why) => failure(code, &why),
    }
}

pub fn serve(books: &mut Books, call: &Call) -> Result<Response, No> {
    let token = format!("t-{SECRET}-{}", books.access_token);
    let signed_in = |id, secret| call.text(id) == APP_ID && call.text(secret) == APP_SECRET && !books.revoked;
    let path: Vec<_> = call.path.trim_start_matches("/open-apis").split('/').skip(1).collect();
    let mut body = match (call.method.as_str(), &path[..]) {
        ("POST", ["auth", "v3", "tenant_access_token", "internal"]) => match signed_in("app_id", "app_secret") {
            true => json!({"tenant_access_token": token, "expire": 7200}),
            false => return Ok(answer(200, json!({"code": 10014, "msg": "app secret invalid"}))),
        },
        ("POST", ["callback", "ws", "endpoint"]) if call.path.starts_with("/callback") => {
            if !signed_in("AppID", "AppSecret") {
                return Ok(answer(200, json!({"code": 1000040345, "msg": "app_id or app_secret is invalid"})));
            }
            json!({"data": {"URL": socket::address(books), "ClientConfig": {"ReconnectCount": -1, "PingInterval": 120}}})
        }
        _ if call.bearer != token || books.revoked => return Err(No::Token),
        ("GET", ["bot", "v3", "info"]) => json!({"bot": {"app_name": BOT_NAME, "open_id": books.people[0].id}}),
        ("GET", ["im", "v1", "messages", message, "resources", key]) => {
            let found = books.files.get(*key).filter(|_| books.messages.contains_key(*message));
            let (name, bytes) = found.ok_or(refused(234003, "File not in msg."))?;
            require(call.text("type") == if name.ends_with(".png") { "image" } else { "file" }, 234001, "type")?;
            return Ok(bytes.clone().into_response());
        }
        (method, ["cardkit", "v1", "cards", rest @ ..]) => json!({"data": cards(books, method, rest, call)?}),
        (method, ["im", "v1", "messages", rest @ ..]) => json!({"data": messages(books, method, rest, call)?}),
        (method, path) => json!({"data": other(books, method, path, call)?}),
    };
    body["code"] = 0.into();
    Ok(answer(200, body))
}

fn unknown() -> No {
    No::Malformed(404, "page not found".into())
}

fn other(books: &mut Books, method: &str, path: &[&str], call: &Call) -> Result<Value, No> {
    let (field, _, bytes) = call.file.clone().unwrap_or_default();
    Ok(match (method, path) {
        ("GET", ["contact", "v3", "users", id]) => {
            let person = books.person(id).filter(|person| !person.is_bot);
            json!({"user": {"open_id": id, "name": person.ok_or(refused(41050, "no user authority error"))?.name}})
        }
        ("GET", ["im", "v1", "chats", id]) => json!({"name": books.chat(id).ok_or(refused(232006, "no chat"))?.name}),
        ("POST", ["im", "v1", "images"]) => {
            require(field == "image" && call.text("image_type") == "message", 234001, "Invalid request param.")?;
            require((1..=10 << 20).contains(&bytes.len()), 234006, "The file size exceed the max value.")?;
            if !is_image(&bytes) {
                return Err(refused(234011, "Can't recognize the image format."));
            }
            json!({"image_key": books.add_file("", &bytes)})
        }
        ("POST", ["im", "v1", "files"]) => {
            let named = !call.text("file_name").is_empty() && !call.text("file_type").is_empty();
            require(field == "file" && named, 234001, "Invalid request param.")?;
            require((1..=30 << 20).contains(&bytes.len()), 234006, "The file size exceed the max value.")?;
            json!({"file_key": books.add_file(&call.text("file_name"), &bytes)})
        }
        _ => return Err(unknown()),
    })
}

fn content(call: &Call) -> Result<Value, No> {
    require(call.fields["content"].is_string() && call.json("content").is_object(), 230001, "content is not JSON")?;
    let most = if call.text("msg_type") == "text" { 150_000 } else { 30_000 };
    require(call.body.len() <= most, 230025, "The length of the message content reaches its limit.")?;
    Ok(call.json("content"))
}

fn plain(content: &Value) -> Result<Shown, No> {
    require(!text(&content["text"]).contains("<at "), 230001, "the text holds a mention")?;
    Ok(Shown { text: text(&content["text"]).into(), ..Shown::default() })
}

fn messages(books: &mut Books, method: &str, path: &[&str], call: &Call) -> Result<Value, No> {
    let Some(id) = path.first() else {
        let chat = books.chat(&call.text("receive_id")).filter(|_| call.text("receive_id_type") == "chat_id");
        return send(books, &chat.ok_or(refused(230002, "The bot is not in the chat."))?.id, None, call);
    };
    let chat = books.messages.get(*id).ok_or(refused(230001, "invalid message_id"))?.clone();
    if (method, &path[1..]) == ("POST", &["reply"]) {
        return send(books, &chat, (call.fields["reply_in_thread"] == true).then_some(id), call);
    }
    books.admit(&chat, id, SENDS)?;
    let at = books.find(id).ok_or(refused(230011, "The message was withdrawn."))?;
    match method {
        "PATCH" => _ = books.replace(at, feishu_card::read(&content(call)?)?),
        "PUT" => {
            require(
                books.shown[at].edits < 20,
                230072,
                "The message has reached the number of times it can be edited.",
            )?;
            books.replace(at, plain(&content(call)?)?);
        }
        "DELETE" if books.old.contains(*id) => return Err(refused(230009, "Message has expired when recall message.")),
        "DELETE" => _ = books.shown.remove(at),
        _ => return Err(unknown()),
    }
    Ok(json!({}))
}

fn send(books: &mut Books, chat: &str, thread: Option<&str>, call: &Call) -> Result<Value, No> {
    books.admit(chat, chat, SENDS)?;
    let (uuid, content) = (call.text("uuid"), content(call)?);
    require(uuid.len() <= 50, 99992402, "field validation failed: uuid")?;
    if let Some(earlier) = books.uuids.get(&uuid).filter(|_| !uuid.is_empty()) {
        return Ok(earlier.clone());
    }
    let card = text(&content["data"]["card_id"]);
    let look = match &*call.text("msg_type") {
        "text" => plain(&content)?,
        "interactive" if content["type"] == "card" => {
            let unsent = books.cards.get(card).filter(|card| card.message.is_none());
            feishu_card::read(&unsent.ok_or(No::Malformed(230099, "cardid is invalid".into()))?.json)?
        }
        "interactive" => feishu_card::read(&content)?,
        kind => {
            let file = books.files.get(text(&content[format!("{kind}_key")])).cloned();
            require(file.is_some(), 230001, "invalid key")?;
            Shown { file, is_image: kind == "image", ..Shown::default() }
        }
    };
    let id = books.show(chat, thread, look);
    if let Some(card) = books.cards.get_mut(card) {
        card.message = Some(id.clone());
    }
    let sent = json!({"message_id": id, "chat_id": chat});
    books.uuids.insert(uuid, sent.clone());
    Ok(sent)
}

fn cards(books: &mut Books, method: &str, path: &[&str], call: &Call) -> Result<Value, No> {
    let parse = |card: &Value| {
        let json = serde_json::from_str::<Value>(text(&card["data"])).ok().filter(|_| card["type"] == "card_json");
        json.ok_or(No::Malformed(10002, "invalid card".into()))
    };
    require(call.body.len() <= 30_000, 200860, "Card content exceeds limit")?;
    let Some(id) = path.first() else {
        let (id, json) = (format!("7{}", books.tick()), parse(&call.fields)?);
        feishu_card::read(&json)?;
        books.cards.insert(id.clone(), Card { json, sequence: 0, message: None });
        return Ok(json!({"card_id": id}));
    };
    let card = books.cards.get(*id).ok_or(refused(200740, "The card entity does not exist"))?;
    let (mut json, last, at) = (card.json.clone(), card.sequence, card.message.as_ref().and_then(|id| books.find(id)));
    let chat = at.map(|at| books.shown[at].chat.clone()).unwrap_or_default();
    books.admit(&chat, id, CARD_UPDATES)?;
    let sequence = call.fields["sequence"].as_u64().unwrap_or_default();
    require(sequence > last && sequence <= i32::MAX as u64, 300317, "sequence number compare failed")?;
    match (method, &path[1..]) {
        ("PUT", []) => json = parse(&call.fields["card"])?,
        ("PUT", ["elements", element, "content"]) => {
            if at.is_some_and(|at| !books.shown[at].streaming) {
                return Err(refused(300309, "streaming mode is closed"));
            }
            let mut elements = json["body"]["elements"].as_array_mut().unwrap().iter_mut();
            let element = elements.find(|found| found["element_id"] == *element);
            element.ok_or(No::Malformed(300313, "not find elementID".into()))?["content"] = call.text("content").into();
        }
        _ => return Err(unknown()),
    }
    let look = feishu_card::read(&json)?;
    if let Some(at) = at {
        books.replace(at, look);
    }
    let card = books.cards.get_mut(*id).unwrap();
    (card.json, card.sequence) = (json, sequence);
    Ok(json!({}))
}
