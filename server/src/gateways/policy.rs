//! Whom a gateway hears and answers, and where.

use cothread_app::wire::{EVERYONE, GatewayFields, GatewayScope, GatewayTrigger};

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Admission {
    Allowed,
    /// On no list. An admin is shown that they asked.
    Unknown,
    Blocked,
}

fn lists(ids: &[String], id: &str) -> bool {
    ids.iter().any(|listed| listed == id)
}

pub fn of_channel(fields: &GatewayFields, channel: &str, direct: bool) -> Admission {
    let left_out = if direct { GatewayScope::Groups } else { GatewayScope::Direct };
    if fields.scope == left_out || lists(&fields.blocked_channels, channel) {
        Admission::Blocked
    } else if direct || fields.allowed_channels.is_empty() || lists(&fields.allowed_channels, channel) {
        Admission::Allowed
    } else {
        Admission::Unknown
    }
}

pub fn of_person(fields: &GatewayFields, person: &str, linked: bool) -> Admission {
    if lists(&fields.blocked_users, person) {
        Admission::Blocked
    } else if linked || lists(&fields.allowed_users, person) || lists(&fields.allowed_users, EVERYONE) {
        Admission::Allowed
    } else {
        Admission::Unknown
    }
}

pub fn is_triggered(fields: &GatewayFields, direct: bool, mentioned: bool) -> bool {
    match fields.trigger {
        GatewayTrigger::Smart => direct || mentioned,
        GatewayTrigger::All => true,
        GatewayTrigger::Mentions => mentioned,
    }
}
