//! The routes for whole conversations.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{self, Conversation, ConversationFields};
use futures::future::OptionFuture;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::titles::{self, MAX_TITLE_CHARS};
use super::{NewConversation, access, bookmarks, create, describe_one, list, members, tags};
use crate::db::sql;
use crate::documents::Occasion;
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::input::{self, Json};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Caller, Collaborator, Viewer};
use crate::{agents, archiving, clock, triggers};

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list::list_conversations, create_conversation))
        .routes(routes!(get_conversation, change_conversation))
        .routes(routes!(bookmarks::set_bookmark))
        .routes(routes!(tags::list_tags))
        .routes(routes!(members::list_members, members::add_member))
        .routes(routes!(members::change_member, members::remove_member))
        .with_state(hub)
}

/// Start a private conversation.
#[utoipa::path(post, path = "/conversations", tag = "conversations", request_body = Option<wire::NewConversation>,
    responses((status = 201, body = Conversation)))]
async fn create_conversation(
    State(hub): State<Hub>,
    caller: Caller,
    new: Option<Json<wire::NewConversation>>,
) -> Result<(StatusCode, Json<Conversation>)> {
    let wire::NewConversation { title, agent_id } = new.map(|Json(new)| new).unwrap_or_default();
    let agent =
        OptionFuture::from(agent_id.as_deref().map(|id| agents::existing(&hub.site.db, id))).await.transpose()?;
    let title = title.filter(|title| !title.trim().is_empty());
    let title = title.map(|title| input::label("title", &title, MAX_TITLE_CHARS)).transpose()?;
    let id = Id::random();
    let mut edit = Edit::begin(&hub, []).await?;
    create(&mut edit, caller.id, &[NewConversation { id, title, import_key: None, created_at: clock::now() }]).await?;
    if let Some(agent) = agent {
        sql!("UPDATE conversations SET agent = $2 WHERE id = $1", id, agent).run(&mut edit.tx).await?;
    }
    edit.commit().await?;
    Ok((StatusCode::CREATED, Json(describe_one(&hub.site, &caller, id).await?)))
}

/// Read a conversation's title and settings, and the caller's role in it.
#[utoipa::path(get, path = "/conversations/{id}", tag = "conversations", responses((status = 200, body = Conversation)))]
async fn get_conversation(State(site): State<Site>, viewer: Viewer) -> Result<Json<Conversation>> {
    let caller = viewer.caller().ok_or_else(Problem::not_found)?;
    Ok(Json(describe_one(&site, caller, viewer.conversation()).await?))
}

/// Tag a conversation; or rename, archive or lock it, or open it to the workspace (the owner).
///
/// Archiving builds its knowledge document before it answers. The model's summary then takes the place of the extracts.
#[utoipa::path(patch, path = "/conversations/{id}", tag = "conversations", request_body = ConversationFields,
    responses((status = 200, body = Conversation)))]
async fn change_conversation(
    State(hub): State<Hub>,
    viewer: Collaborator,
    Json(ConversationFields { title, tags, archived, locked, workspace }): Json<ConversationFields>,
) -> Result<Json<Conversation>> {
    let (id, switches) = (viewer.conversation(), [("locked", locked), ("open", workspace)]);
    if title.is_some() || archived.is_some() || switches.iter().any(|(_, value)| value.is_some()) {
        viewer.clone().owner()?;
    }
    viewer.unless_locked_out()?;
    let mut edit = Edit::of(&hub, id).await?;
    for (column, value) in switches.into_iter().filter_map(|(column, value)| Some((column, value?))) {
        sql!(format!("UPDATE conversations SET {column} = $2 WHERE id = $1"), id, value).run(&mut edit.tx).await?;
    }
    if let Some(tags) = tags {
        for tag in tags::set(&mut edit, id, &tags).await? {
            // A run would give a guest the tools and tokens of an account.
            if !viewer.caller.guest {
                triggers::tagged(&mut edit, id, &tag).await?;
            }
        }
    }
    if let Some(title) = title {
        titles::rename(&mut edit, id, &input::label("title", &title, MAX_TITLE_CHARS)?).await?;
    } else {
        edit.record(id, Change::Details, 0);
    }
    match archived {
        Some(true) => archiving::archive(&mut edit, id, Occasion::Archived).await?,
        Some(false) => archiving::unarchive(&mut edit, id).await?,
        None => {}
    }
    if workspace.is_some() {
        access::changed(&mut edit, id, Vec::new(), true).await?;
    }
    edit.commit().await?;
    Ok(Json(describe_one(&hub.site, &viewer.caller, id).await?))
}
