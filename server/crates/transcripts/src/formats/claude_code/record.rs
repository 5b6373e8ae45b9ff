//! What one record says, as the person at the terminal would see it.

use crate::Role;
use crate::formats::{blocks, tags};
use crate::json::Json;
use crate::left_out::Loss;
use crate::turns::{Draft, Piece};

const COMMANDS: [&str; 8] = [
    "command-name",
    "command-message",
    "command-args",
    "local-command-stdout",
    "local-command-stderr",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
];
const CONTEXT: [&str; 7] = [
    "system-reminder",
    "local-command-caveat",
    "task-notification",
    "ide_opened_file",
    "ide_selection",
    "user-prompt-submit-hook",
    "user-memory-input",
];
const NOTICES: [&str; 2] = ["Caveat: The messages below were generated", "[Request interrupted by user"];

/// The role and the content of a record that is a message.
pub fn message(record: Json) -> Option<(Role, Json)> {
    let content = || record.get("message").get("content");
    match &*record.get("type").word() {
        "user" => Some((Role::User, content())),
        "assistant" => Some((Role::Assistant, content())),
        // What a person types while the model is working.
        "attachment" => {
            let queued =
                Some(record.get("attachment")).filter(|queued| queued.get("type").word() == "queued_command")?;
            let is_typed = matches!(&*queued.get("origin").get("kind").word(), "" | "human")
                && matches!(&*queued.get("commandMode").word(), "" | "prompt")
                && !queued.get("isMeta").is_true();
            is_typed.then(|| (Role::User, queued.get("prompt")))
        }
        _ => None,
    }
}

pub fn draft(record: Json) -> Option<Draft> {
    let Some((role, content)) = message(record) else {
        return record.get("message").get("content").exists().then(|| Draft::lost(Loss::Unreadable));
    };
    let message = record.get("message");
    let model = message.get("model").name();
    if content.is_null() {
        return Some(Draft::lost(Loss::Unreadable));
    } else if record.get("isApiErrorMessage").is_true() {
        return Some(Draft::lost(Loss::Failure));
    } else if record.get("isMeta").is_true()
        || record.get("isCompactSummary").is_true()
        || model.as_deref() == Some("<synthetic>")
    {
        return Some(Draft::lost(Loss::Context));
    }
    let pieces = blocks::read(content).into_iter().flat_map(|piece| match piece {
        Piece::Text(text) if role == Role::Assistant => {
            vec![Piece::Text(text.trim_start_matches('\n').to_owned().into())]
        }
        Piece::Text(text) if tags::opens_with(&text, &COMMANDS) => vec![Piece::Lost(Loss::Command)],
        Piece::Text(text) if NOTICES.iter().any(|notice| text.starts_with(notice)) => vec![Piece::Lost(Loss::Context)],
        Piece::Text(text) if tags::opens_with(&text, &CONTEXT) => after_context(&text),
        piece => vec![piece],
    });
    let (group, time) = (message.get("id").name(), record.get("timestamp").time());
    Some(Draft { group, model, time, ..Draft::new(role, "Claude Code", pieces.collect()) })
}

/// The person's own words may follow the context in the same block.
fn after_context<'a>(mut text: &str) -> Vec<Piece<'a>> {
    while let Some(name) = CONTEXT.iter().find(|name| tags::opens_with(text, &[name])) {
        let rest = text.split_once(&format!("</{name}>")).map(|(_, rest)| rest);
        // A notification goes on after its element.
        text = rest.filter(|_| *name != "task-notification").unwrap_or_default();
    }
    vec![Piece::Lost(Loss::Context), Piece::Text(text.trim_start().to_owned().into())]
}
