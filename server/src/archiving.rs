//! Archiving a conversation, by hand or once it has been idle.

use axum::extract::State;
use cothread_app::wire::{ArchiveSettings, MAX_IDLE_DAYS};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::db::{record, sql};
use crate::documents::{self, Occasion};
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::input::{self, Json};
use crate::problem::{Result, contained};
use crate::site::Site;
use crate::viewer::Admin;
use crate::{clock, polling, triggers};

/// Sidebars are told once for this many.
const AT_ONCE: usize = 100;
/// Takes the time, and gives that before which a conversation must have fallen idle.
const CUTOFF: &str = "$1 - (SELECT idle_days FROM workspace WHERE only_row) * 86400000";
const START_AGAIN: &str = "UPDATE conversations SET idle_from = $2 WHERE id = $1";

/// The one way into the archive, but for an import of what was archived elsewhere.
pub async fn archive(edit: &mut Edit, id: Id, occasion: Occasion) -> Result<()> {
    const ARCHIVE: &str = "UPDATE conversations SET archived = TRUE WHERE id = $1 AND NOT archived";
    let is_news = sql!(ARCHIVE, id).run(&mut edit.tx).await? > 0;
    documents::build(edit, id, occasion).await?;
    if is_news {
        edit.record(id, Change::Details, 0);
        if occasion != Occasion::Unattended || documents::was_continued(&mut edit.tx, id).await? {
            triggers::archived(edit, id).await?;
        }
    }
    Ok(())
}

/// It gets a whole idle period again.
pub async fn unarchive(edit: &mut Edit, id: Id) -> Result<()> {
    sql!(START_AGAIN, id, clock::now()).run(&mut edit.tx).await?;
    edit.revive(id).await
}

pub fn start(hub: Hub) {
    polling::keep_doing(move || archive_idle(hub.clone()));
}

async fn archive_idle(hub: Hub) -> Result<bool> {
    let text = format!(
        "SELECT id FROM conversations WHERE NOT archived AND NOT run AND trashed_at IS NULL AND idle_from < {CUTOFF}
         ORDER BY idle_from LIMIT {AT_ONCE}"
    );
    let (db, mut any) = (&hub.site.db, false);
    let due: Vec<Id> = sql!(text, clock::now()).all(db).await?;
    // Each has a transaction of its own, so that posts get in between.
    for &id in &due {
        match contained(archive_if_idle(&hub, id)).await {
            Ok(archived) => any |= archived,
            // One that fails must not hold up the rest.
            Err(_) => drop(sql!(START_AGAIN, id, clock::now()).run(db).await?),
        }
    }
    if any {
        hub.refresh_sidebars(hub.accounts_online());
    }
    Ok(due.len() == AT_ONCE)
}

record! {
    struct Idleness {
        active_at: i64,
        is_idle: bool,
        is_spared: bool,
    }
}

async fn archive_if_idle(hub: &Hub, id: Id) -> Result<bool> {
    // A pin counts only while its owner could take it off.
    let text = format!(
        "SELECT c.updated_at, c.updated_at < {CUTOFF}, EXISTS (SELECT 1 FROM turns WHERE conversation = $2)
            OR EXISTS (SELECT 1 FROM bookmarks b WHERE b.conversation = $2 AND b.pinned AND (c.open
                OR (SELECT expires_at > $1 FROM members WHERE conversation = $2 AND user_id = b.user_id)))
         FROM conversations c WHERE c.id = $2 AND NOT c.archived AND c.trashed_at IS NULL AND c.idle_from < {CUTOFF}"
    );
    let (mut edit, now) = (Edit::begin(hub, [id]).await?, clock::now());
    let Some(Idleness { active_at, is_idle, is_spared }) = sql!(text, now, id).optional(&mut edit.tx).await? else {
        return Ok(false);
    };
    if is_idle && !is_spared {
        archive(&mut edit, id, Occasion::Unattended).await?;
    } else {
        sql!(START_AGAIN, id, if is_idle { now } else { active_at }).run(&mut edit.tx).await?;
    }
    edit.commit().await.map(|()| is_idle && !is_spared)
}

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(get_archive_settings, set_archive_settings)).with_state(site)
}

/// Read when idle conversations are archived (admins).
#[utoipa::path(get, path = "/archive-settings", tag = "documents", responses((status = 200, body = ArchiveSettings)))]
async fn get_archive_settings(State(site): State<Site>, _: Admin) -> Result<Json<ArchiveSettings>> {
    let days: Option<i64> = sql!("SELECT idle_days FROM workspace").one(&site.db).await?;
    Ok(Json(ArchiveSettings { idle_days: days.map(|days| days as u32) }))
}

/// Say when idle conversations are archived (admins). It also holds for those that are idle already.
#[utoipa::path(put, path = "/archive-settings", tag = "documents", request_body = ArchiveSettings,
    responses((status = 200, body = ArchiveSettings)))]
async fn set_archive_settings(
    State(site): State<Site>,
    _: Admin,
    Json(settings): Json<ArchiveSettings>,
) -> Result<Json<ArchiveSettings>> {
    settings.idle_days.map_or(Ok(()), |days| input::within("number of idle days", days, 1..=MAX_IDLE_DAYS))?;
    sql!("UPDATE workspace SET idle_days = $1", settings.idle_days.map(i64::from)).run(&site.db).await?;
    Ok(Json(settings))
}
