//! What is true of an asker in a conversation at this moment, in one query.

use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::collaborates;
use crate::{clock, usage};

record! {
    pub struct Standing {
        pub name: String,
        pub guest: bool,
        /// They can still read the conversation.
        pub present: bool,
        token_limit: Option<i64>,
        pub guest_tools: bool,
        pub guest_budget: i64,
        /// It is open to the workspace, has a link, or is read in a gateway's channel.
        pub wide: bool,
        has_others: bool,
        pub has_files: bool,
        pub has_skills: bool,
        pub has_connections: bool,
        pub has_delegates: bool,
        pub sealed_network: Option<String>,
        pub channel: Option<Id>,
    }
}

impl Standing {
    pub async fn of(db: &Db, conversation: Id, asker: Id) -> Result<Self> {
        let any = |rows: &str| format!("(SELECT 1 FROM {rows} LIMIT 1) IS NOT NULL");
        let text = format!(
            "SELECT u.name, u.guest, NOT u.disabled AND {}, u.token_limit, c.guest_tools, c.guest_budget, c.open OR c.channel IS NOT NULL OR {}, {}, {}, {}, {},
                {} OR {},
                (SELECT sealed_network FROM workspace), c.channel
             FROM conversations c CROSS JOIN users u WHERE c.id = $1 AND u.id = $2",
            collaborates("$1", "$2", "$3"),
            any("shares WHERE conversation = $1 AND NOT expired"),
            any("members WHERE conversation = $1 AND user_id <> $2 AND expires_at > $3"),
            any("attachments WHERE conversation = $1 AND expires_at IS NULL"),
            any("skills"),
            any("connections"),
            any("agents WHERE id > 1"),
            any("apps"),
        );
        Ok(sql!(text, conversation, asker, clock::now()).one(db).await?)
    }

    /// For a turn whose result goes to another conversation too.
    pub fn also_read_in(&mut self, other: Self) {
        self.wide |= other.wide;
        self.has_others |= other.has_others;
    }

    pub fn is_private(&self) -> bool {
        !self.wide && !self.has_others
    }

    /// Why no more tokens may be spent, if so.
    pub async fn overdrawn(&self, db: &Db, conversation: Id, asker: Id) -> Result<Option<String>> {
        // A chat on a service lasts, so its budget renews.
        if let Some(channel) = self.channel.filter(|_| self.guest) {
            let notice = format!(
                "People with no linked account have used today's budget of {} tokens here. It renews at 00:00 UTC. \
                 Link an account, or ask an admin to raise it.",
                self.guest_budget
            );
            return Ok((usage::of_guests_today(db, channel).await? >= self.guest_budget).then_some(notice));
        }
        if self.guest {
            let budget = self.guest_budget;
            let notice =
                || format!("Guests have used this conversation's budget of {budget} tokens. Its owner can raise it.");
            return Ok((usage::of_guests(db, conversation).await? >= budget).then(notice));
        }
        let Some(limit) = self.token_limit else { return Ok(None) };
        let notice = || format!("{} has used this month's limit of {limit} tokens. An admin can raise it.", self.name);
        Ok((usage::this_month(db, asker).await? >= limit).then(notice))
    }
}
