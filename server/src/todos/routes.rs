//! Listing, making, finishing and reassigning todos.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Author, List, NewTodo, Todo, TodoFields, TodoPage};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::describe::{MOST_OCCURRENCES, Row, select};
use super::{Making, Place, assigning, describe, rules, sees};
use crate::clock;
use crate::db::{Db, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Anyone, Caller, Collaborator, MessagePath, collaborates};

const MAX_NOTE_CHARS: usize = 500;
const OCCURRENCES_IN_A_LIST: i64 = 3;

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_todos))
        .routes(routes!(make_todo))
        .routes(routes!(read_todo, change_todo))
        .routes(routes!(list_todo_people))
        .routes(routes!(rules::read_todo_rules, rules::set_todo_rules))
        .with_state(hub)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// Those that are done, in place of the open ones.
    done: Option<bool>,
    /// Only those that are assigned to the caller.
    mine: Option<bool>,
    /// The `next` of the previous page.
    before: Option<String>,
    /// 30 by default, up to 200.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<i64>,
}

/// List the todos that the caller sees.
#[utoipa::path(get, path = "/todos", tag = "todos", params(Listing), responses((status = 200, body = TodoPage)))]
async fn list_todos(
    State(site): State<Site>,
    Anyone(caller): Anyone,
    Query(listing): Query<Listing>,
) -> Result<Json<TodoPage>> {
    // A page's mark is an id alone, since a todo's time could tell of a question that the caller can't read.
    const MARK: &str = "SELECT created_at, id FROM todos WHERE id = $1";
    let (db, limit) = (&site.db, input::limit(listing.limit, 30, 200)?);
    let stale =
        || Problem::invalid("bad_request", "`before` is not a page's `next`, or its todo has gone. Start again.");
    let (at, id) = match listing.before {
        Some(before) => sql!(MARK, before.parse::<Id>().ok()).optional(db).await?.ok_or_else(stale)?,
        None => (i64::MAX, Id(0)),
    };
    let text = format!(
        "{} AND t.done = $3 {} AND (t.created_at, t.id) < ($4, $5) ORDER BY t.created_at DESC, t.id DESC LIMIT $6",
        select(),
        if listing.mine == Some(true) { "AND t.assignee = $1" } else { "" }
    );
    let mut rows: Vec<Row> =
        sql!(text, caller.id, clock::now(), listing.done == Some(true), at, id, limit + 1).all(db).await?;
    let (next, mut items) = (input::cut_page(&mut rows, limit).map(|last| last.id.to_string()), Vec::new());
    for row in rows {
        items.extend(row.complete(db, caller.id, OCCURRENCES_IN_A_LIST).await?);
    }
    Ok(Json(TodoPage { items, next }))
}

async fn found(db: &Db, caller: &Caller, id: Id, occurrences: i64) -> Result<Json<Todo>> {
    describe(db, caller.id, id, occurrences).await?.map(Json).ok_or_else(Problem::not_found)
}

/// Read a todo, with its first 1,000 occurrences.
#[utoipa::path(get, path = "/todos/{id}", tag = "todos", responses((status = 200, body = Todo)))]
async fn read_todo(State(site): State<Site>, Anyone(caller): Anyone, Path(id): Path<Id>) -> Result<Json<Todo>> {
    found(&site.db, &caller, id, MOST_OCCURRENCES).await
}

fn cannot_assign() -> Problem {
    Problem::invalid("bad_assignee", "A todo can only be given to someone with an account who can read its messages.")
}

/// Make a todo from a message (collaborators). Whoever can read the conversation sees it.
#[utoipa::path(post, path = "/conversations/{id}/messages/{position}/todo", tag = "todos",
    request_body = Option<NewTodo>, responses((status = 201, body = Todo)))]
async fn make_todo(
    State(hub): State<Hub>,
    viewer: Collaborator,
    Path(MessagePath { position }): Path<MessagePath>,
    new: Option<Json<NewTodo>>,
) -> Result<(StatusCode, Json<Todo>)> {
    const MESSAGE: &str = "SELECT conversation, position, created_at, deleted,
            (SELECT 1 FROM occurrences o CROSS JOIN todos t WHERE o.conversation = $1 AND o.position = $2
                AND t.id = o.todo AND t.maker IS NOT NULL AND NOT t.done LIMIT 1) IS NOT NULL
        FROM messages WHERE conversation = $1 AND position = $2";
    let (new, conversation) = (new.map(|Json(new)| new).unwrap_or_default(), viewer.conversation());
    let note = new.note.and_then(input::filled).map(|note| input::label("note", &note, MAX_NOTE_CHARS)).transpose()?;
    let mut edit = Edit::of(&hub, conversation).await?;
    let message: Option<(Place, bool, bool)> = sql!(MESSAGE, conversation, position).optional(&mut edit.tx).await?;
    let places = match message.ok_or_else(Problem::not_found)? {
        (_, true, _) => return Err(Problem::conflict("deleted", "This message was deleted.")),
        (_, _, true) => return Err(Problem::conflict("has_todo", "This message has an open todo already. See Todos.")),
        (place, ..) => [place],
    };
    let assignee = match new.assignee_id {
        None => assigning::candidates((&mut edit.tx).into(), &places).await?.first().map(|best| best.user),
        Some(id) => {
            let reads = collaborates("$2", "$1", "$3");
            let text = format!("SELECT id FROM users WHERE id = $1 AND NOT guest AND NOT disabled AND {reads}");
            sql!(text, id.parse::<Id>().ok(), conversation, clock::now()).optional(&mut edit.tx).await?
        }
    };
    let (maker, assignee) = (Some(&viewer.caller), assignee.ok_or_else(cannot_assign)?);
    let id = Making { maker, note, assignee, places: &places, founding: 1 }.make(&mut edit).await?;
    edit.refresh_sidebars([viewer.caller.id]);
    edit.commit().await?;
    Ok((StatusCode::CREATED, found(&hub.site.db, &viewer.caller, id, 1).await?))
}

/// Selects the accounts `u` that the user `$1` can give the todo `$3` to at the time `$2`. They see it, by a message
/// that the user reads too.
fn assignable() -> String {
    format!(
        "SELECT u.id, u.name FROM todos t CROSS JOIN users u WHERE t.id = $3 AND u.folded_name IS NOT NULL
         AND NOT u.disabled AND {} AND (SELECT 1 FROM occurrences o WHERE o.todo = t.id AND {} AND {} LIMIT 1) IS NOT NULL",
        sees("u.id", "$2"),
        collaborates("o.conversation", "$1", "$2"),
        collaborates("o.conversation", "u.id", "$2"),
    )
}

/// List up to 1,000 people whom a todo can be given to.
#[utoipa::path(get, path = "/todos/{id}/people", tag = "todos", responses((status = 200, body = List<Author>)))]
async fn list_todo_people(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<Json<List<Author>>> {
    found(&site.db, &caller, id, 1).await?;
    let text = format!("{} ORDER BY u.folded_name LIMIT 1000", assignable());
    let people: Vec<(Id, String)> = sql!(text, caller.id, clock::now(), id).all(&site.db).await?;
    let person = |(id, name): (Id, String)| Author { id: Some(id.to_string()), name, guest: false };
    Ok(Json(List { items: people.into_iter().map(person).collect() }))
}

/// Mark a todo as done or open, or give it to someone else.
#[utoipa::path(patch, path = "/todos/{id}", tag = "todos", request_body = TodoFields, responses((status = 204)))]
async fn change_todo(
    State(hub): State<Hub>,
    caller: Caller,
    Path(id): Path<Id>,
    Json(fields): Json<TodoFields>,
) -> Result<StatusCode> {
    const READER: &str = "INSERT INTO todo_readers (todo, user_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    let mark = format!(
        "UPDATE todos AS t SET done = COALESCE($4, done) WHERE t.id = $3 AND {} RETURNING assignee",
        sees("$1", "$2")
    );
    let mut edit = Edit::begin(&hub, []).await?;
    let marked: Option<Id> = sql!(mark, caller.id, clock::now(), id, fields.done).optional(&mut edit.tx).await?;
    let before = marked.ok_or_else(Problem::not_found)?;
    if let Some(assignee) = fields.assignee_id.map(|id| id.parse::<Id>().ok()).filter(|id| *id != Some(before)) {
        let chosen = sql!(format!("{} AND u.id = $4", assignable()), caller.id, clock::now(), id, assignee);
        let assignee: Id = chosen.optional(&mut edit.tx).await?.ok_or_else(cannot_assign)?;
        sql!("UPDATE todos SET assignee = $2 WHERE id = $1", id, assignee).run(&mut edit.tx).await?;
        sql!(READER, id, assignee).run(&mut edit.tx).await?;
        assigning::tell(&mut edit, id, assignee, Some(&caller)).await?;
    }
    if fields.done == Some(true) {
        sql!("UPDATE notices SET seen = TRUE WHERE id = $1", id).run(&mut edit.tx).await?;
    }
    edit.refresh_sidebars([caller.id, before]);
    edit.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
