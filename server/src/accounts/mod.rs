//! Accounts, and the ways to get one and to prove it.

mod credentials;
mod invitations;
pub mod passwords;
mod sessions;
mod users;

pub use credentials::issue_token;
pub use invitations::{reset_link, setup_link};
pub use sessions::{SetCookie, cookie, renew_session, start_session};
pub use users::{MAX_NAME_CHARS, create_guest, create_user};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::feed::Hub;

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(sessions::sign_in, sessions::sign_out))
        .routes(routes!(sessions::me))
        .routes(routes!(sessions::change_password))
        .routes(routes!(credentials::list_tokens, credentials::create_token))
        .routes(routes!(credentials::revoke_token))
        .routes(routes!(users::list_users))
        .routes(routes!(users::change_user))
        .routes(routes!(invitations::list_invitations, invitations::invite))
        .routes(routes!(invitations::withdraw_invitation))
        .routes(routes!(invitations::preview_welcome, invitations::accept_welcome))
        .with_state(hub)
}
