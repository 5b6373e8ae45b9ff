//! The people of a service: who writes for them here, and those who were turned away.

use cothread_app::wire::{GatewayFields, Stranger};

use super::Bridge;
use super::intake::Heard;
use super::policy::{self, Admission};
use crate::accounts::{MAX_NAME_CHARS, create_guest};
use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::{clock, input};

const MOST_STRANGERS: i64 = 20;

record! {
    #[derive(Default)]
    pub struct Person {
        name: String,
        pub stand_in: Option<Id>,
        pub account: Option<Id>,
        channel: Option<String>,
        /// Their linked account is.
        pub disabled: bool,
    }
}

impl Person {
    pub async fn find(db: &Db, gateway: Id, person: &str) -> Result<Self> {
        const TEXT: &str =
            "SELECT name, stand_in, account, channel, COALESCE((SELECT disabled FROM users WHERE id = account), FALSE)
            FROM gateway_people WHERE gateway = $1 AND person = $2";
        Ok(sql!(TEXT, gateway, person).optional(db).await?.unwrap_or_default())
    }
}

fn name_or_id(name: &str, id: &str) -> String {
    input::shortened(if input::one_line(name).is_empty() { id } else { name }, MAX_NAME_CHARS)
}

impl Heard<'_> {
    pub fn sender_name(&self) -> String {
        name_or_id(&self.message.sender.name, &self.message.sender.id)
    }

    /// The group's name, or in a direct chat the person's.
    pub fn chat_name(&self) -> String {
        match self.message.direct {
            true => self.sender_name(),
            false => name_or_id(self.message.chat_name.as_deref().unwrap_or_default(), &self.arrival.channel),
        }
    }
}

impl Bridge {
    /// Their linked account, else the guest who stands in for them.
    pub(super) async fn author(&self, heard: &Heard<'_>) -> Result<Id> {
        const MEET: &str = "INSERT INTO gateway_people (gateway, person, name) VALUES ($1, $2, $3)
            ON CONFLICT (gateway, person) DO UPDATE SET name = $3 RETURNING stand_in";
        const STAND_IN: &str = "UPDATE gateway_people SET stand_in = $3 WHERE gateway = $1 AND person = $2";
        let (known, name, person) = (&heard.person, heard.sender_name(), &heard.message.sender.id);
        if let Some(user) = known.account.or(known.stand_in.filter(|_| known.name == name)) {
            return Ok(user);
        }
        let mut tx = self.db().write().await?;
        let guest = match sql!(MEET, self.gateway.id, person, &name).one(&mut tx).await? {
            Some(guest) => guest,
            None => create_guest(&mut tx, &name).await?,
        };
        sql!("UPDATE users SET name = $2 WHERE id = $1", guest, &name).run(&mut tx).await?;
        sql!(STAND_IN, self.gateway.id, person, guest).run(&mut tx).await?;
        tx.commit().await?;
        Ok(guest)
    }

    /// Keeps where a linked person's mentions go.
    pub(super) async fn note_direct_chat(&self, heard: &Heard<'_>) -> Result<()> {
        const SET: &str =
            "UPDATE gateway_people SET channel = $3 WHERE gateway = $1 AND person = $2 AND account IS NOT NULL";
        let (known, channel) = (&heard.person, &heard.arrival.channel);
        let is_theirs = heard.message.direct && !heard.is_slash_command();
        if is_theirs && known.account.is_some() && known.channel.as_ref() != Some(channel) {
            sql!(SET, self.gateway.id, &heard.message.sender.id, channel).run(self.db()).await?;
        }
        Ok(())
    }

    pub(super) async fn note_stranger(&self, heard: &Heard<'_>, is_group: bool) -> Result<()> {
        const NOTE: &str = "INSERT INTO gateway_strangers (gateway, id, is_group, name, at) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (gateway, id) DO UPDATE SET name = $4, at = $5";
        const TRIM: &str = "DELETE FROM gateway_strangers WHERE gateway = $1
            AND at < (SELECT at FROM gateway_strangers WHERE gateway = $1 ORDER BY at DESC LIMIT 1 OFFSET $2)";
        let (id, name) = match is_group {
            true => (&heard.arrival.channel, heard.chat_name()),
            false => (&heard.message.sender.id, heard.sender_name()),
        };
        let mut tx = self.db().write().await?;
        sql!(NOTE, self.gateway.id, id, is_group, name, clock::now()).run(&mut tx).await?;
        sql!(TRIM, self.gateway.id, MOST_STRANGERS - 1).run(&mut tx).await?;
        Ok(tx.commit().await?)
    }
}

/// Those who were turned away and are still on no list, the latest first.
pub async fn strangers(db: &Db, gateway: Id, fields: &GatewayFields) -> Result<Vec<Stranger>> {
    const TEXT: &str = "SELECT id, name, is_group,
        (SELECT account FROM gateway_people WHERE gateway = $1 AND person = s.id) IS NOT NULL
        FROM gateway_strangers s WHERE gateway = $1 ORDER BY at DESC, id";
    let still_unknown = |(id, name, is_group, linked): (String, String, bool, bool)| {
        let now =
            if is_group { policy::of_channel(fields, &id, false) } else { policy::of_person(fields, &id, linked) };
        (now == Admission::Unknown).then_some(Stranger { id, name, is_group })
    };
    Ok(sql!(TEXT, gateway).all(db).await?.into_iter().filter_map(still_unknown).collect())
}
