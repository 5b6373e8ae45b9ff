//! Passages that a question or an annotation quotes. Each is checked against its message, so nobody is misquoted.

use cothread_app::markdown::{self, Passages};
use cothread_app::wire::MAX_QUOTE_CHARS;

use crate::db::{Tx, sql, storable};
use crate::feed::Hub;
use crate::id::Id;
use crate::input;
use crate::problem::{Problem, Result};
use crate::viewer::Collaborator;

pub struct Passage {
    conversation: Id,
    pub position: i64,
    pub text: String,
    as_of: i64,
}

fn not_there(position: i64) -> Problem {
    Problem::invalid("bad_quote", format!("The quoted passage is not in message {position}, which may have changed."))
}

impl Passage {
    /// With no `text`, it is the whole message, up to the limit.
    pub async fn find(hub: &Hub, reader: &Collaborator, position: i64, text: String) -> Result<Self> {
        input::at_most("characters in the quote", text.chars().count(), MAX_QUOTE_CHARS)?;
        let source = reader.audience(false).each(&hub.site, vec![position]).await?.pop();
        let mut source = source.ok_or_else(|| not_there(position))?;
        hub.live(reader.conversation()).inspect(|live| live.overlay(&mut source));
        let check = move || {
            let whole = || markdown::plain(&source.content).chars().take(MAX_QUOTE_CHARS).collect();
            let text = if text.trim().is_empty() { whole() } else { storable(text.trim().to_owned()) };
            Passages::of(&source.content).hold(&text).then_some(text)
        };
        let text = tokio::task::spawn_blocking(check).await?.ok_or_else(|| not_there(position))?;
        Ok(Self { conversation: reader.conversation(), position, text, as_of: reader.cursor })
    }

    /// Call while the conversation is held. The inner error says that the message changed after the check.
    pub async fn still_stands(&self, tx: &mut Tx) -> Result<Result<()>> {
        const TEXT: &str =
            "SELECT NOT deleted AND edited_seq <= $3 FROM messages WHERE conversation = $1 AND position = $2";
        let stands: bool = sql!(TEXT, self.conversation, self.position, self.as_of).one(tx).await?;
        Ok(stands.then_some(()).ok_or_else(|| not_there(self.position)))
    }
}
