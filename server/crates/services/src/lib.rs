//! Slack, Telegram and Feishu behind one interface.

mod error;
mod incoming;
mod outgoing;
mod service;
mod settings;

pub use error::{Error, Result};
pub use incoming::{Bot, Event, File, Inbox, Message, Place, Press, Sender, Status, Webhook};
pub use outgoing::{Button, Link, Outgoing, Part, Sent, Upload};
pub use service::{Service, escape};
pub use settings::{Kind, Settings};
