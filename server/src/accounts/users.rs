//! The people in the workspace.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{List, User, UserFields};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::clock;
use crate::db::{Tx, sql};
use crate::feed::Hub;
use crate::id::Id;
use crate::input::{self, Json, Path, Query, fold};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Admin, Caller};

pub const MAX_NAME_CHARS: usize = 64;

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

/// A guest has no password and no way back in but their token, so their name needn't be unique.
pub async fn create_guest(tx: &mut Tx, name: &str) -> Result<Id> {
    const INSERT: &str = "INSERT INTO users (id, name, admin, guest, created_at) VALUES ($1, $2, FALSE, TRUE, $3)";
    let id = Id::random();
    sql!(INSERT, id, input::label("name", name, MAX_NAME_CHARS)?, clock::now()).run(tx).await?;
    Ok(id)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Looking {
    /// Only the first 20 whose name holds this, and who are not disabled.
    q: Option<String>,
}

/// Look up accounts by name, or list them all (admins).
#[utoipa::path(get, path = "/users", tag = "accounts", params(Looking), responses((status = 200, body = List<User>)))]
pub async fn list_users(
    State(site): State<Site>,
    caller: Caller,
    Query(looking): Query<Looking>,
) -> Result<Json<List<User>>> {
    const SELECT: &str = "SELECT id, name, admin, disabled FROM users WHERE folded_name IS NOT NULL";
    let query = match looking.q.as_deref().map(fold) {
        None if !caller.admin => return Err(Problem::forbidden("Only an admin can list everyone. Give `q`.")),
        None => sql!(format!("{SELECT} ORDER BY created_at")),
        Some(part) => sql!(
            format!(
                "{SELECT} AND NOT disabled AND ($1 = '' OR replace(folded_name, $1, '') <> folded_name)
                 ORDER BY substr(folded_name, 1, length($1)) <> $1, folded_name LIMIT 20"
            ),
            part
        ),
    };
    let user =
        |(id, name, admin, disabled): (Id, _, _, _)| User { id: id.to_string(), name, admin, guest: false, disabled };
    Ok(Json(List { items: query.all(&site.db).await?.into_iter().map(user).collect() }))
}

/// Disable an account, or enable it again (admins). What it wrote and owns stays, but its links that need
/// no sign-in expire.
#[utoipa::path(patch, path = "/users/{id}", tag = "accounts", request_body = UserFields, responses((status = 204)))]
pub async fn change_user(
    State(hub): State<Hub>,
    Admin(admin): Admin,
    Path(id): Path<Id>,
    Json(fields): Json<UserFields>,
) -> Result<StatusCode> {
    const SET: &str = "UPDATE users SET disabled = $2 WHERE id = $1 AND NOT guest";
    // Nobody else could revoke them.
    const EXPIRE: &str = "UPDATE shares SET expires_at = $2 WHERE anonymous AND expires_at > $2
        AND conversation IN (SELECT conversation FROM members WHERE user_id = $1 AND role = 'owner')";
    if id == admin.id {
        return Err(Problem::forbidden("You can't disable your own account."));
    }
    if sql!(SET, id, fields.disabled).run(&hub.site.db).await? == 0 {
        return Err(Problem::not_found());
    }
    if fields.disabled {
        sql!(EXPIRE, id, crate::clock::now()).run(&hub.site.db).await?;
    }
    hub.recheck(id);
    Ok(StatusCode::NO_CONTENT)
}
