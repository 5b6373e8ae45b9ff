//! What pages report of themselves.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Presence, Whereabouts};
use serde::Deserialize;

use super::rooms::Rooms;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::viewer::Collaborator;

pub const MAX_ID_BYTES: usize = 64;

#[derive(Deserialize)]
pub struct PagePath {
    page: String,
}

impl PagePath {
    fn checked(self) -> Result<String> {
        let too_long = || Problem::invalid("bad_request", format!("A page's id has at most {MAX_ID_BYTES} bytes."));
        Some(self.page).filter(|page| page.len() <= MAX_ID_BYTES).ok_or_else(too_long)
    }
}

/// Say that a page is open, and where its person is (collaborators).
///
/// `page` is any id that the page chooses. It lapses unless this is repeated within 40 seconds.
#[utoipa::path(put, path = "/conversations/{id}/presence/{page}", tag = "together", request_body = Whereabouts,
    responses((status = 200, body = Presence, description = "The last `presence` event, which the next ones replace")))]
pub async fn report_presence(
    State(rooms): State<Rooms>,
    person: Collaborator,
    Path(page): Path<PagePath>,
    Json(at): Json<Whereabouts>,
) -> Result<Json<Presence>> {
    let holds_only_ids = |cursor: &str| {
        cursor.len() <= MAX_ID_BYTES && cursor.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte))
    };
    if !at.cursor.as_deref().is_none_or(holds_only_ids) {
        return Err(Problem::invalid("bad_request", "`cursor` must have the form `client.clock-client.clock`."));
    }
    Ok(Json(rooms.report(person.conversation(), &person.caller, page.checked()?, Some(at))))
}

/// Say that a page has closed (collaborators). To come back it needs a new id.
#[utoipa::path(delete, path = "/conversations/{id}/presence/{page}", tag = "together", responses((status = 204)))]
pub async fn end_presence(
    State(rooms): State<Rooms>,
    person: Collaborator,
    Path(page): Path<PagePath>,
) -> Result<StatusCode> {
    rooms.report(person.conversation(), &person.caller, page.checked()?, None);
    Ok(StatusCode::NO_CONTENT)
}
