//! Slack, Telegram and Feishu behind one interface.

mod document;
mod error;
mod feishu;
mod http;
mod incoming;
mod json;
mod names;
mod outgoing;
mod service;
mod settings;
mod slack;
mod socket;
mod split;
mod telegram;

pub use document::escape;
pub use error::{Error, Result};
pub use incoming::{Bot, Event, File, Inbox, Message, Place, Press, Sender, Status, Webhook};
pub use outgoing::{Button, Link, Outgoing, Part, Sent, Upload};
pub use service::Service;
pub use settings::{Kind, Settings};
