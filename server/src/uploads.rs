//! Files for runs, which have no conversation yet. A run or a trigger gets a row of its own that shares their bytes.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Attachment, MAX_ATTACHMENT_BYTES};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::attachments::{self, Naming};
use crate::clock;
use crate::db::{Db, Tx, sql};
use crate::id::Id;
use crate::input::{Json, Query};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Caller;

const NO_CONVERSATION: Id = Id(0);
const AT_HAND: &str = "FROM attachments WHERE id = $1
    AND (conversation = 0 AND uploader = $2 AND expires_at > $4 OR conversation = $3 AND expires_at IS NULL) LIMIT 1";

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(upload_for_run)).with_state(site)
}

/// Upload a file for a run or a trigger of the caller's. Its id can be used for a day.
#[utoipa::path(post, path = "/uploads", tag = "runs", params(Naming),
    request_body(content = String, content_type = "application/octet-stream", description = "The file's bytes"),
    responses((status = 201, body = Attachment)))]
async fn upload_for_run(
    State(site): State<Site>,
    caller: Caller,
    Query(Naming { name }): Query<Naming>,
    body: Body,
) -> Result<(StatusCode, Json<Attachment>)> {
    Ok((StatusCode::CREATED, Json(receive(&site, caller.id, &name, body).await?)))
}

pub async fn receive(site: &Site, person: Id, name: &str, body: Body) -> Result<Attachment> {
    let (file, _) = site.files.spool(body, MAX_ATTACHMENT_BYTES).await?;
    attachments::stage(site, NO_CONVERSATION, person, name, file).await
}

/// Those that no run has been given are then erased.
pub async fn release(db: &Db, uploads: &[String]) -> Result<()> {
    for id in uploads {
        sql!("UPDATE attachments SET expires_at = 0 WHERE id = $1 AND conversation = 0", id.parse::<Id>()?)
            .run(db)
            .await?;
    }
    Ok(())
}

/// The files that a run can be given: a person's uploads, and those of one trigger or conversation.
#[derive(Clone, Copy)]
pub struct AtHand {
    pub person: Id,
    pub holder: Option<Id>,
}

impl AtHand {
    /// `what` is what a refusal calls it.
    pub async fn find(self, db: &Db, what: &str, id: &str) -> Result<Attachment> {
        let text = format!("SELECT id, name, size {AT_HAND}");
        let found =
            sql!(text, id.trim().parse::<Id>().ok(), self.person, self.holder, clock::now()).optional(db).await?;
        let detail = || format!("{what} is not the id of a file that you uploaded in the last day. Upload it again.");
        let (id, name, size): (Id, _, _) = found.ok_or_else(|| Problem::invalid("bad_attachment", detail()))?;
        Ok(Attachment { id: id.to_string(), name, size })
    }

    /// As the person's unsent upload in a conversation.
    pub async fn lend(self, tx: &mut Tx, file: &Attachment, conversation: Id) -> Result<()> {
        self.copy(tx, file, conversation, Some(clock::after(clock::DAY))).await
    }

    /// Makes these a trigger's files. They are in no message, so there is nothing to index.
    pub async fn keep_only(self, tx: &mut Tx, files: &[Attachment], trigger: Id) -> Result<()> {
        const KEPT: &str = "SELECT id FROM attachments WHERE conversation = $1";
        const RELEASE: &str = "UPDATE attachments SET expires_at = 0 WHERE id = $1 AND conversation = $2";
        for id in sql!(KEPT, trigger).all::<Id>(&mut *tx).await? {
            if !files.iter().any(|file| file.id == id.to_string()) {
                sql!(RELEASE, id, trigger).run(&mut *tx).await?;
            }
        }
        for file in files {
            self.copy(tx, file, trigger, None).await?;
        }
        Ok(())
    }

    async fn copy(self, tx: &mut Tx, file: &Attachment, to: Id, expires_at: Option<i64>) -> Result<()> {
        let text = format!(
            "INSERT INTO attachments (id, conversation, uploader, name, size, is_text, expires_at, indexed)
             SELECT id, $5, $2, name, size, is_text, $6, $7 {AT_HAND}
             ON CONFLICT (id, conversation) DO UPDATE SET expires_at = $6 WHERE attachments.position IS NULL"
        );
        let id: Id = file.id.parse()?;
        sql!(text, id, self.person, self.holder, clock::now(), to, expires_at, expires_at.is_none()).run(tx).await?;
        Ok(())
    }
}
