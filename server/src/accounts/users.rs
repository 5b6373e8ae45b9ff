//! The people in the workspace.

use axum::extract::State;
use cothread_app::wire::{List, User};
use unicode_normalization::UnicodeNormalization;

use crate::clock;
use crate::db::{Tx, sql};
use crate::id::Id;
use crate::input::{self, Json};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Admin;

pub const MAX_NAME_CHARS: usize = 64;

/// Names that differ only in case, width or spacing are the same name.
pub fn fold(name: &str) -> String {
    input::one_line(&name.nfkc().collect::<String>()).to_lowercase()
}

pub async fn create_user(tx: &mut Tx, name: &str, admin: bool, password_hash: Option<String>) -> Result<Id> {
    const INSERT: &str = "INSERT INTO users (id, name, folded_name, password_hash, admin, created_at)
        VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING";
    let (id, name) = (Id::random(), input::label("name", name, MAX_NAME_CHARS)?);
    if sql!(INSERT, id, &name, fold(&name), password_hash, admin, clock::now()).run(&mut *tx).await? == 0 {
        return Err(Problem::conflict("name_taken", format!("Someone is already called {name}. Choose another name.")));
    }
    if admin {
        sql!("DELETE FROM invitations WHERE kind = 'setup'").run(tx).await?;
    }
    Ok(id)
}

/// List everyone in the workspace (admins).
#[utoipa::path(get, path = "/users", tag = "accounts", responses((status = 200, body = List<User>)))]
pub async fn list_users(State(site): State<Site>, _: Admin) -> Result<Json<List<User>>> {
    let rows: Vec<(Id, _, _)> = sql!("SELECT id, name, admin FROM users ORDER BY created_at").all(&site.db).await?;
    Ok(Json(List {
        items: rows.into_iter().map(|(id, name, admin)| User { id: id.to_string(), name, admin }).collect(),
    }))
}
