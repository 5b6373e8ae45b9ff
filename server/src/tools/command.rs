//! Runs a command in the conversation's sandbox, with the attachments put in and the new files taken out.

use std::collections::HashMap;
use std::time::Duration;

use cothread_app::wire::{Attachment, MAX_ATTACHMENT_BYTES};
use cothread_sandbox::{End, Ran};
use tokio::io::AsyncWriteExt;

use super::sandboxes::Open;
use super::{Outcome, Output, Toolbox, failure};
use crate::attachments::{self, MAX_PER_MESSAGE, usable_name};
use crate::id::Id;
use crate::problem::Problem;

const LONGEST: Duration = Duration::from_secs(600);
const MOST_FILES: usize = 20;

/// With its folders, so that `out/data.csv` doesn't take the place of an attached `data.csv`.
fn attached_name(path: &str) -> String {
    usable_name(&path.replace(['/', '\\'], "-"))
}

impl Toolbox<'_> {
    pub(super) async fn run_command(&self, command: &str, made: &[Attachment]) -> Outcome {
        let attached = self.attached().await?;
        let open = self.turns.sandboxes.open(self.conversation, &self.network, &attached).await?;
        let mut notes = Vec::new();
        // Of two files with one name, the later.
        let newest: HashMap<&str, Id> = attached.iter().map(|(file, name)| (name.as_str(), *file)).collect();
        for (name, file) in newest {
            if open.files.lock().get(name) == Some(&file) {
                continue;
            }
            match open.sandbox.put(name, self.site().files.reader(file).await?).await {
                Ok(()) => drop(open.files.lock().insert(name.to_owned(), file)),
                Err(error) => notes.push(format!("{name} could not be put in the sandbox. {error}")),
            }
        }
        let Ran { output, end } = open.sandbox.run(command, LONGEST).await.map_err(failure)?;
        open.touch();
        notes.extend(match end {
            End::Exited(0) => output.is_empty().then(|| "It printed nothing.".to_owned()),
            End::Exited(code) => Some(format!("It exited with status {code}.")),
            End::Killed(signal) => Some(format!("It was killed by signal {signal}.")),
            End::TimedOut => Some(format!("It was stopped after {} seconds.", LONGEST.as_secs())),
            End::OutOfMemory => Some("It was stopped for using too much memory. Work on less at a time.".to_owned()),
        });
        let mut files: Vec<Attachment> = Vec::new();
        let mut room = MAX_PER_MESSAGE.saturating_sub(made.len());
        let mut changed = open.sandbox.new_files().await.map_err(failure)?;
        // What is meant for people is seldom deep in a folder.
        changed.sort_by_key(|new| new.path.matches('/').count());
        for new in changed {
            let name = attached_name(&new.path);
            let is_again = made.iter().any(|file| file.name == name);
            if files.len() == MOST_FILES || room == 0 && !is_again || files.iter().any(|file| file.name == name) {
                notes.push(format!(
                    "{} is not attached: there are too many files, or two of one name. Zip them.",
                    new.path
                ));
                continue;
            }
            match self.take_out(&open, &new.path).await? {
                Ok(file) => {
                    room -= usize::from(!is_again);
                    notes.push(format!("{} is attached.", file.name));
                    files.push(file);
                }
                Err(error) => notes.push(format!("{} is not attached. {error}", new.path)),
            }
        }
        let text = notes
            .iter()
            .fold(output, |text, note| format!("{}\n[{note}]", text.trim_end()))
            .trim_start_matches('\n')
            .to_owned();
        Ok(Output { failed: end != End::Exited(0), files, searchable: true, ..text.into() })
    }

    async fn take_out(&self, open: &Open, path: &str) -> Result<Result<Attachment, cothread_sandbox::Error>, Problem> {
        let mut copy = tokio::fs::File::from_std(self.scratch()?);
        if let Err(error) = open.sandbox.get(path, &mut copy, MAX_ATTACHMENT_BYTES).await {
            return Ok(Err(error));
        }
        copy.flush().await?;
        let file =
            attachments::stage(self.site(), self.conversation, self.asker, &attached_name(path), copy.into_std().await)
                .await?;
        open.files.lock().insert(file.name.clone(), file.id.parse()?);
        Ok(Ok(file))
    }
}
