//! Fetches the files that came with a message.

use std::time::Duration;

use bytes::Bytes;
use cothread_services::{Error, File};

use super::Bridge;
use super::intake::Heard;
use crate::attachments::{self, usable_name};
use crate::problem::Result;
use crate::viewer::Collaborator;

const MAX_FILE_BYTES: i64 = 50 << 20;
const MOST_FILES: usize = 10;
const ATTEMPTS: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

impl Bridge {
    /// The ids of the files that were stored, and the message's text, which names any that were not.
    pub(super) async fn enclose(&self, heard: &Heard<'_>, author: &Collaborator) -> Result<(Vec<String>, String)> {
        let (site, conversation) = (&self.turns.hub.site, author.conversation());
        let (mut ids, mut names, mut text) = (Vec::new(), Vec::new(), heard.message.text.trim().to_owned());
        for (index, file) in heard.message.files.iter().enumerate() {
            let name = format!("`{}`", usable_name(&file.name).replace('`', "'"));
            let room = match author.caller.guest {
                true => attachments::room_for_guests(self.db().into(), conversation).await?,
                false => MAX_FILE_BYTES,
            };
            let fetched = match index {
                _ if !heard.admitted => Err("Its sender is not allowed to use the bot.".to_owned()),
                MOST_FILES.. => Err(format!("A message can bring {MOST_FILES} files.")),
                _ => self.fetch(file, room.clamp(0, MAX_FILE_BYTES) as u64).await.map_err(|error| error.to_string()),
            };
            match fetched {
                Ok(bytes) => {
                    let (spooled, _) = site.files.spool(bytes.into(), u64::MAX).await?;
                    ids.push(attachments::stage(site, conversation, author.caller.id, &file.name, spooled).await?.id);
                    names.push(name);
                }
                Err(cause) => text += &format!("\n\n({name} was not fetched. {cause})"),
            }
        }
        // A message needs some text, even if it was only files or only a mention of the bot.
        let content =
            [text.trim(), &names.join(", "), "…"].into_iter().find(|text| !text.is_empty()).map(str::to_owned);
        Ok((ids, content.unwrap_or_default()))
    }

    async fn fetch(&self, file: &File, limit: u64) -> cothread_services::Result<Bytes> {
        for attempt in 1..ATTEMPTS {
            let wait = match self.service.download(file, limit).await {
                Err(Error::RateLimited(wait)) => wait.min(LONGEST_WAIT),
                Err(Error::Passing(_)) => Duration::from_millis(250 << attempt),
                settled => return settled,
            };
            tokio::time::sleep(wait).await;
        }
        self.service.download(file, limit).await
    }
}
