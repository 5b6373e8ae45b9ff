//! Checks what an admin gives for a gateway, and parts its secrets from the rest.

use cothread_app::wire::{GatewayFields, GatewayKind};
use cothread_services::{Kind, Service, Settings};

use super::Gateway;
use crate::agents;
use crate::db::{Db, sql};
use crate::input::{self, filled};
use crate::models::checked_base_url;
use crate::problem::{Problem, Result};
use crate::secrets::hash_token;

const MAX_LISTED: usize = 5000;
const MAX_ID_CHARS: usize = 128;
const MAX_SECRET_CHARS: usize = 1000;

pub fn service(settings: &Settings) -> Result<Service> {
    Service::new(settings).map_err(|error| Problem::invalid("bad_request", error.to_string()))
}

/// The same for two gateways that would take each other's events.
pub fn fingerprint(settings: &Settings) -> String {
    let bot = settings.app_id.as_ref().filter(|_| settings.kind == Kind::Feishu).unwrap_or(&settings.token);
    hash_token(&format!("{} {bot}", settings.api_url.as_deref().unwrap_or_default()))
}

/// Messages' ids are one bot's own. A gateway that has never connected has none, so a mistyped id can be mended.
pub async fn keep_bot(db: &Db, before: &Gateway, old: Option<&Settings>, new: &Settings) -> Result<()> {
    let is_another = match new.kind {
        Kind::Slack => false,
        Kind::Feishu => before.fields.app_id != new.app_id,
        // The cursor starts with the bot's id too, and can be read after the secret key has changed.
        Kind::Telegram => {
            let known = old.map(|old| &old.token).or(before.cursor.as_ref());
            known.is_some_and(|known| known.split(':').next() != new.token.split(':').next())
        }
    };
    if is_another && sql!("SELECT bot IS NOT NULL FROM gateways WHERE id = $1", before.id).one::<bool>(db).await? {
        return Err(Problem::invalid("bad_request", "A gateway's bot can't change. Add another gateway."));
    }
    Ok(())
}

/// Leaves `fields` with no secret. One that they lack is taken from `before`.
pub async fn take_secrets(db: &Db, fields: &mut GatewayFields, before: Option<Settings>) -> Result<Settings> {
    let lists = [
        &mut fields.allowed_users,
        &mut fields.blocked_users,
        &mut fields.allowed_channels,
        &mut fields.blocked_channels,
    ];
    for list in lists {
        input::at_most("ids in a list", list.len(), MAX_LISTED)?;
        *list = list.iter().map(|id| input::label("id", id, MAX_ID_CHARS)).collect::<Result<_>>()?;
    }
    input::within("budget for guests", fields.guest_budget, 0..=1_000_000_000)?;
    if let Some(agent) = &fields.agent_id {
        agents::existing(db, agent).await?;
    }
    let api_url = fields.api_url.take().and_then(filled).map(|url| checked_base_url(&url)).transpose();
    fields.api_url = api_url.map_err(|detail| Problem::invalid("bad_address", detail))?;
    let checked = |given: Option<String>| {
        given.and_then(filled).map(|text| input::label("token, key or app id", &text, MAX_SECRET_CHARS)).transpose()
    };
    fields.app_id = checked(fields.app_id.take())?;
    fields.webhook &= fields.kind == GatewayKind::Feishu;
    // A stored secret must not be sent to a new address.
    let moved = before.as_ref().is_some_and(|before| before.api_url != fields.api_url);
    let before = before.filter(|_| !moved);
    let kept = |pick: fn(&Settings) -> Option<String>| before.as_ref().and_then(pick);
    let Some(token) = checked(fields.token.take())?.or(kept(|it| Some(it.token.clone()))) else {
        return Err(match moved {
            true => Problem::invalid("key_needed", "The address has changed, so enter the secrets again."),
            false => Problem::invalid("bad_request", "`token` is missing."),
        });
    };
    Ok(Settings {
        kind: match fields.kind {
            GatewayKind::Slack => Kind::Slack,
            GatewayKind::Feishu => Kind::Feishu,
            GatewayKind::Telegram => Kind::Telegram,
        },
        token,
        api_url: fields.api_url.clone(),
        app_token: checked(fields.app_token.take())?.or(kept(|it| it.app_token.clone())),
        app_id: fields.app_id.clone(),
        lark: fields.lark,
        webhook: fields.webhook,
        encrypt_key: checked(fields.encrypt_key.take())?.or(kept(|it| it.encrypt_key.clone())),
        verification_token: checked(fields.verification_token.take())?.or(kept(|it| it.verification_token.clone())),
    })
}
