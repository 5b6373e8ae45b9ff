//! Telegram's Bot API.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::books::{Books, No, Rate, refused, require};
use super::http::{Call, answer, gateway_page, is_image, list, text};
use super::{Shown, telegram_events, telegram_html};

pub const TOKEN: &str = "7000000000:zqsecret-AAH";

const DIRECT: Rate = Rate(5, 1000);
const GROUP: Rate = Rate(20, 3000);
const MOVED: u64 = 301;

pub fn word(no: No) -> Response {
    let (code, why, parameters) = match no {
        No::Down => return gateway_page(StatusCode::SERVICE_UNAVAILABLE),
        No::Wait(seconds) => {
            (429, format!("Too Many Requests: retry after {seconds}"), json!({"retry_after": seconds}))
        }
        No::Token | No::Permission => (401, "Unauthorized".into(), json!({})),
        No::Refused(MOVED, to) => {
            let to = json!({"migrate_to_chat_id": telegram_events::number(&to)});
            (400, "Bad Request: group chat was upgraded to a supergroup chat".into(), to)
        }
        No::Refused(400, why) | No::Malformed(400, why) => (400, format!("Bad Request: {why}"), json!({})),
        No::Refused(code, why) | No::Malformed(code, why) => (code, why, json!({})),
    };
    answer(code as u16, json!({"ok": false, "error_code": code, "description": why, "parameters": parameters}))
}

pub fn serve(books: &mut Books, call: &Call) -> Result<Response, No> {
    if let Some(id) = call.path.strip_prefix(&format!("/file/bot{TOKEN}/documents/")) {
        return Ok(books.files.get(id).ok_or(refused(404, "Not Found"))?.1.clone().into_response());
    }
    let method = call.path.strip_prefix(&format!("/bot{TOKEN}/")).filter(|_| !books.revoked).ok_or(No::Token)?;
    let result = match method {
        "getMe" => telegram_events::user(&books.people[0]),
        "getWebhookInfo" => json!({"url": books.webhook.clone().unwrap_or_default(), "pending_update_count": 0}),
        "setWebhook" => {
            books.webhook = Some(call.text("url"));
            true.into()
        }
        "answerCallbackQuery" => {
            require(call.text("callback_query_id").starts_with("press"), 400, "query ID is invalid")?;
            true.into()
        }
        "getFile" => {
            let id = call.text("file_id");
            let size = books.files.get(&id).ok_or(refused(400, "invalid file_id"))?.1.len();
            if size > 20 << 20 {
                return Err(refused(400, "file is too big"));
            }
            json!({"file_id": id, "file_size": size, "file_path": format!("documents/{id}")})
        }
        _ => write(books, method, call)?,
    };
    Ok(answer(200, json!({"ok": true, "result": result})))
}

fn write(books: &mut Books, method: &str, call: &Call) -> Result<Value, No> {
    let chat = books.chat(&call.text("chat_id")).ok_or(refused(400, "chat not found"))?;
    if let Some(to) = books.moved.get(&chat.id) {
        return Err(refused(MOVED, to));
    }
    if chat.name.is_none() && !books.messages.values().any(|held_by| *held_by == chat.id) {
        return Err(refused(403, "Forbidden: bot can't initiate conversation with a user"));
    }
    books.admit(&chat.id, &chat.id, if chat.name.is_some() { GROUP } else { DIRECT })?;
    let thread = Some(call.text("message_thread_id")).filter(|thread| !thread.is_empty());
    require(thread.as_ref().is_none_or(|thread| books.holds(&chat.id, thread)), 400, "message thread not found")?;
    let mut id = call.text("message_id");
    let found = books.find(&id).filter(|_| books.holds(&chat.id, &id));
    match method {
        "sendMessage" => id = books.show(&chat.id, thread.as_deref(), look(call)?),
        "sendPhoto" | "sendDocument" => {
            id = books.show(&chat.id, thread.as_deref(), file(call, method == "sendPhoto")?)
        }
        "editMessageText" => {
            if !books.replace(found.ok_or(refused(400, "message to edit not found"))?, look(call)?) {
                return Err(refused(400, "message is not modified: specified new message content is the same"));
            }
        }
        "deleteMessage" if books.old.contains(&id) => {
            return Err(refused(400, "message can't be deleted for everyone"));
        }
        "deleteMessage" => {
            books.shown.remove(found.ok_or(refused(400, "message to delete not found"))?);
            return Ok(true.into());
        }
        _ => require(false, 404, "Not Found")?,
    }
    Ok(json!({"message_id": telegram_events::number(&id), "chat": telegram_events::chat(&chat), "date": 1}))
}

fn look(call: &Call) -> Result<Shown, No> {
    let mut look = match &*call.text("parse_mode") {
        "HTML" => telegram_html::read(&call.text("text"))?,
        "" => Shown { text: call.text("text"), ..Shown::default() },
        _ => return Err(No::Malformed(400, "unsupported parse_mode".into())),
    };
    require(!look.text.trim().is_empty(), 400, "message text is empty")?;
    require(look.text.encode_utf16().count() <= 4096, 400, "message is too long")?;
    let linked = !look.links.is_empty() || look.text.contains("://");
    require(!linked || call.json("link_preview_options")["is_disabled"] == true, 400, "a link would be previewed")?;
    let markup = call.json("reply_markup");
    for button in list(&markup["inline_keyboard"]).iter().flat_map(list) {
        let (label, data) = (text(&button["text"]), text(&button["callback_data"]));
        require(!label.is_empty() && (1..=64).contains(&data.len()), 400, "BUTTON_DATA_INVALID")?;
        look.buttons.push((label.into(), data.into()));
    }
    Ok(look)
}

fn file(call: &Call, photo: bool) -> Result<Shown, No> {
    let (field, name, bytes) = call.file.clone().unwrap_or_default();
    require(field == if photo { "photo" } else { "document" }, 400, "there is no file in the request")?;
    require(!bytes.is_empty(), 400, "file must be non-empty")?;
    require(bytes.len() <= if photo { 10 << 20 } else { 50 << 20 }, 413, "Request Entity Too Large")?;
    if photo && !is_image(&bytes) {
        return Err(refused(400, "IMAGE_PROCESS_FAILED"));
    }
    let name = if photo { String::new() } else { name };
    Ok(Shown { file: Some((name, bytes.into())), is_image: photo, ..Shown::default() })
}
