//! When a question counts as recurring, and who is responsible for each tag.

use std::collections::BTreeSet;

use axum::extract::State;
use cothread_app::wire::{Responsibility, TodoRules};

use crate::conversations::tags;
use crate::db::{Db, sql};
use crate::input::{self, Json};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Admin;

const MAX_RESPONSIBILITIES: usize = 200;

async fn current(db: &Db) -> Result<Json<TodoRules>> {
    const RESPONSIBLE: &str =
        "SELECT tag, (SELECT name FROM users WHERE id = user_id) FROM responsibilities ORDER BY folded";
    let (enabled, times, days): (bool, i64, i64) = sql!("SELECT enabled, times, days FROM recurrence").one(db).await?;
    let responsible = sql!(RESPONSIBLE).all(db).await?.into_iter().map(|(tag, name)| Responsibility { tag, name });
    Ok(Json(TodoRules { enabled, times: times as u32, days: days as u32, responsible: responsible.collect() }))
}

/// When a question counts as recurring, and who is responsible for each tag (admins).
#[utoipa::path(get, path = "/todo-rules", tag = "todos", responses((status = 200, body = TodoRules)))]
pub async fn read_todo_rules(State(site): State<Site>, _: Admin) -> Result<Json<TodoRules>> {
    current(&site.db).await
}

/// Replace those rules (admins). They apply from the next question on.
#[utoipa::path(put, path = "/todo-rules", tag = "todos", request_body = TodoRules,
    responses((status = 200, body = TodoRules)))]
pub async fn set_todo_rules(
    State(site): State<Site>,
    _: Admin,
    Json(rules): Json<TodoRules>,
) -> Result<Json<TodoRules>> {
    const SET: &str = "UPDATE recurrence SET enabled = $1, times = $2, days = $3";
    const GIVE: &str =
        "INSERT INTO responsibilities (folded, tag, user_id) SELECT $1, $2, id FROM users WHERE folded_name = $3";
    input::within("number of times", rules.times, 2..=20)?;
    input::within("number of days", rules.days, 1..=365)?;
    input::at_most("responsibilities", rules.responsible.len(), MAX_RESPONSIBILITIES)?;
    let (mut tx, mut given) = (site.db.write().await?, BTreeSet::new());
    sql!(SET, rules.enabled, i64::from(rules.times), i64::from(rules.days)).run(&mut tx).await?;
    sql!("DELETE FROM responsibilities").run(&mut tx).await?;
    for Responsibility { tag, name } in rules.responsible {
        let (folded, tag) = (tags::folded(&tag), tags::checked(&tag)?);
        if !given.insert(folded.clone()) {
            return Err(Problem::invalid("tag_taken", format!("Only one person can be responsible for #{tag}.")));
        }
        if sql!(GIVE, folded, tag, input::fold(&name)).run(&mut tx).await? == 0 {
            let detail = format!("Nobody in the workspace is called {}.", input::shortened(&name, 64));
            return Err(Problem::invalid("no_such_person", detail));
        }
    }
    tx.commit().await?;
    current(&site.db).await
}
