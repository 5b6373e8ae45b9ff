//! Slack's Web API.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::{Value, json};

use super::books::{Books, No, Rate, refused, require};
use super::http::{Call, answer, gateway_page, is_image, text};
use super::{Shown, slack_blocks, slack_events, socket};

pub const TOKEN: &str = "xoxb-1-zqsecret";
pub const APP_TOKEN: &str = "xapp-1-zqsecret";

const POSTS: Rate = Rate(5, 1000);
/// For the whole workspace.
const TIER_3: Rate = Rate(50, 1200);

pub fn word(no: No) -> Response {
    let failure = |status, error: &str| answer(status, json!({"ok": false, "error": error}));
    match no {
        No::Wait(seconds) => ([("retry-after", seconds.to_string())], failure(429, "ratelimited")).into_response(),
        No::Down => gateway_page(StatusCode::SERVICE_UNAVAILABLE),
        No::Token => failure(200, "invalid_auth"),
        No::Permission => answer(200, json!({"ok": false, "error": "missing_scope", "needed": "some:scope"})),
        No::Refused(_, why) | No::Malformed(_, why) => failure(200, &why),
    }
}

pub fn serve(books: &mut Books, call: &Call) -> Result<Response, No> {
    if let Some(id) = call.path.strip_prefix("/upload/") {
        let (_, bytes) = books.files.get_mut(id).ok_or(refused(0, "file_not_found"))?;
        let given = call.file.as_ref().map_or(&call.body, |file| &file.2);
        require(bytes.len() == given.len(), 0, "invalid_length")?;
        *bytes = given.to_vec();
        return Ok(format!("OK - {}", given.len()).into_response());
    }
    if let Some(id) = call.path.strip_prefix("/files-pri/") {
        let file = books.files.get(id).filter(|_| call.bearer == TOKEN);
        return Ok(file.map_or(Redirect::to("/signin").into_response(), |file| file.1.clone().into_response()));
    }
    let method = &call.path[1..];
    if books.revoked || ![TOKEN, APP_TOKEN].contains(&&*call.bearer) {
        return Err(No::Token);
    }
    if (method == "apps.connections.open") != (call.bearer == APP_TOKEN) {
        return Err(refused(0, "not_allowed_token_type"));
    }
    let forms_only = method.ends_with(".info") || method == "files.getUploadURLExternal";
    require(!(forms_only && call.is_json), 0, "invalid_arguments")?;
    let mut body = if method.starts_with("chat.") { chat(books, method, call) } else { other(books, method, call) }?;
    body["ok"] = true.into();
    Ok(answer(200, body))
}

fn thread(books: &Books, channel: &str, call: &Call) -> Result<Option<String>, No> {
    books.chat(channel).ok_or(refused(0, "channel_not_found"))?;
    let thread = call.fields["thread_ts"].as_str();
    require(thread.is_none_or(|ts| books.holds(channel, ts)), 0, "invalid_thread_ts")?;
    Ok(thread.map(Into::into))
}

fn chat(books: &mut Books, method: &str, call: &Call) -> Result<Value, No> {
    let (channel, mut ts) = (call.text("channel"), call.text("ts"));
    let thread = thread(books, &channel, call)?;
    let found = books.find(&ts).filter(|_| books.holds(&channel, &ts)).ok_or(refused(0, "message_not_found"));
    match method {
        "chat.postMessage" => {
            books.admit(&channel, &channel, POSTS)?;
            let look = slack_blocks::read(call)?;
            let quiet = call.json("unfurl_links") == false && call.json("unfurl_media") == false;
            // An edit can add a link to any message.
            require(quiet, 0, "a link would be previewed")?;
            ts = books.show(&channel, thread.as_deref(), look);
            slack_events::echo(books, &ts, &channel, thread, &call.text("text"));
        }
        "chat.update" => {
            books.admit(&channel, method, TIER_3)?;
            let (at, mut look) = (found?, slack_blocks::read(call)?);
            if call.fields["blocks"].is_null() {
                look.buttons = books.shown[at].buttons.clone();
            }
            books.replace(at, look);
            slack_events::changed(books, &ts, &channel, &call.text("text"));
        }
        "chat.delete" => {
            books.admit(&channel, method, TIER_3)?;
            books.shown.remove(found?);
        }
        _ => require(false, 0, "unknown_method")?,
    }
    Ok(json!({"channel": channel, "ts": ts}))
}

fn other(books: &mut Books, method: &str, call: &Call) -> Result<Value, No> {
    let bot = books.people[0].clone();
    Ok(match method {
        "apps.connections.open" => json!({"url": socket::address(books)}),
        "auth.test" => json!({"team": "Team", "team_id": "T01", "user": bot.name, "user_id": bot.id, "bot_id": "B01"}),
        "users.info" => {
            let person = books.person(&call.text("user")).ok_or(refused(0, "user_not_found"))?;
            let profile = json!({"display_name": "", "real_name": person.name});
            json!({"user": {"id": person.id, "name": person.name.to_lowercase(), "profile": profile}})
        }
        "conversations.info" => {
            let chat = books.chat(&call.text("channel")).ok_or(refused(0, "channel_not_found"))?;
            json!({"channel": {"id": chat.id, "is_im": chat.name.is_none(), "name": chat.name}})
        }
        "files.info" => {
            json!({"file": slack_events::file(books, &call.text("file")).ok_or(refused(0, "file_not_found"))?})
        }
        "files.getUploadURLExternal" => {
            let length = call.json("length").as_u64().unwrap_or_default() as usize;
            require(length > 0 && !call.text("filename").is_empty(), 0, "missing_argument")?;
            let id = books.add_file(&call.text("filename"), &vec![0; length]);
            json!({"upload_url": format!("{}/upload/{id}", books.url), "file_id": id})
        }
        "files.completeUploadExternal" => {
            let (channel, files) = (call.text("channel_id"), call.json("files"));
            let (thread, id) = (thread(books, &channel, call)?, text(&files[0]["id"]));
            books.admit(&channel, &channel, POSTS)?;
            let file = books.files.get(id).ok_or(refused(0, "file_not_found"))?.clone();
            let look = Shown { is_image: is_image(&file.1), file: Some(file), ..Shown::default() };
            books.show(&channel, thread.as_deref(), look);
            // The caller never learns the message's `ts`.
            books.shown.last_mut().unwrap().id = id.into();
            json!({"files": [{"id": id}]})
        }
        "files.delete" => {
            books.admit("", method, TIER_3)?;
            let at = books.find(&call.text("file")).ok_or(refused(0, "file_deleted"))?;
            books.shown.remove(at);
            json!({})
        }
        _ => return Err(No::Malformed(0, "unknown_method".into())),
    })
}
