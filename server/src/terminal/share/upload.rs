//! Turns a transcript into a masked file in Cothread's own format, holding only what has changed since the last one.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::io::{BufWriter, Seek, Write};
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use cothread_transcripts::{Details, Item, Message, Part, write};
use sha2::{Digest, Sha256};

use super::Share;
use super::hiding::Hiding;
use crate::terminal::{import, screen};

pub struct Transcript<'a> {
    options: &'a Share,
    hiding: Hiding,
    /// The conversation's key in the file.
    key: Option<String>,
    /// The shape of each message when it was last read.
    shapes: HashMap<String, u64>,
    /// The hash of each message as it was last sent.
    sent: HashMap<String, u64>,
    sent_title: Option<String>,
    told_of_files: bool,
}

pub struct Prepared {
    pub file: File,
    pub bytes: u64,
    /// How many likely secrets have been found so far.
    pub hidden: usize,
    pub tag: String,
}

impl Prepared {
    pub fn reopened(&self) -> std::io::Result<File> {
        let mut file = self.file.try_clone()?;
        file.rewind().map(|()| file)
    }
}

/// Changes whenever the message grows.
fn shape(message: &Message) -> u64 {
    let (mut hasher, results) =
        (DefaultHasher::new(), message.tools.iter().filter(|call| call.output.is_some()).count());
    (message.bytes(), message.tools.len(), results, message.attachments.len()).hash(&mut hasher);
    hasher.finish()
}

impl<'a> Transcript<'a> {
    pub fn new(options: &'a Share) -> Result<Self> {
        let hiding = Hiding::new(&options.mask, &options.reveal)?;
        Ok(Self {
            options,
            hiding,
            key: None,
            shapes: HashMap::new(),
            sent: HashMap::new(),
            sent_title: None,
            told_of_files: false,
        })
    }

    /// `None` if nothing is new. All that is new is searched first, so that a secret is also hidden in the places
    /// before the one that gives it away.
    pub fn prepare(&mut self) -> Result<Option<Prepared>> {
        let (is_first, mut found) = (self.key.is_none(), Vec::new());
        // The file may grow meanwhile, and what wasn't searched must not be sent. So what is new waits here.
        let (mut parts, mut failure, mut number) = (Vec::new(), None, 0);
        let outcome =
            cothread_transcripts::read(import::open(&self.options.file)?, &std::env::temp_dir(), |item, _| {
                match item {
                    Item::Skipped(skipped) if is_first => {
                        screen::note(&format!("{}: {}", skipped.place, skipped.reason))
                    }
                    Item::Skipped(_) => {}
                    Item::Part(part) if *self.key.get_or_insert_with(|| part.key.clone()) != part.key => {
                        failure = Some(
                            "It holds more than one conversation. Use `cothread import`, and share one from its page.",
                        );
                        return ControlFlow::Break(());
                    }
                    Item::Part(mut part) => {
                        part.messages.retain(|message| {
                            number += 1;
                            let is_new =
                                self.shapes.insert(message.key.clone(), shape(message)) != Some(shape(message));
                            found.extend(is_new.then_some(number));
                            is_new
                        });
                        parts.push(part);
                    }
                }
                ControlFlow::Continue(())
            });
        match (outcome, failure) {
            (Err(error), _) if !error.is_empty() => bail!(error),
            (_, Some(failure)) => bail!(failure),
            _ if found.is_empty() => return Ok(None),
            _ => {}
        }
        parts[0].title = self.options.title.clone().or(parts[0].title.take());
        let known = self.hiding.found();
        self.hiding.search(&mut parts, &found)?;
        if self.hiding.found() > known && found.len() < number {
            // What was sent before may hold the new secret, with nothing there to give it away.
            self.shapes.clear();
            return self.prepare();
        }
        self.write(parts).map(Some)
    }

    fn write(&mut self, parts: Vec<Part>) -> Result<Prepared> {
        let (mut file, mut out, mut unchecked) = (BufWriter::new(tempfile::tempfile()?), Vec::new(), 0);
        let (id, mut written) = (self.id(), 0);
        for (index, mut part) in parts.into_iter().enumerate() {
            self.hiding.hide(&mut part);
            if index == 0 {
                let mut details =
                    Details { archived: false, ..part.details.map(|details| *details).unwrap_or_default() };
                details.tags.insert(0, self.tag());
                // Sent once, so that a title that someone gives it on the page stays.
                let is_new = std::mem::replace(&mut self.sent_title, part.title.clone()) != part.title;
                write::begin(&mut out, &id, part.title.as_deref().filter(|_| is_new), &details);
                file.write_all(&std::mem::take(&mut out))?;
            }
            for mut message in part.messages {
                for mut attachment in std::mem::take(&mut message.attachments) {
                    let mut bytes = Vec::new();
                    attachment.content.write_to(&mut bytes)?;
                    let checked = self.hiding.hidden_file(&bytes);
                    if checked.is_none() && !self.options.with_files {
                        unchecked += 1;
                        continue;
                    }
                    written += 1;
                    attachment.file = written.to_string();
                    write::file(&mut out, &attachment.file, &checked.unwrap_or(bytes));
                    message.attachments.push(attachment);
                }
                write::message(&mut out, &message);
                let (records, hash) =
                    (std::mem::take(&mut out), |records| BuildHasherDefault::<DefaultHasher>::new().hash_one(records));
                if self.sent.insert(message.key, hash(&records)) != Some(hash(&records)) {
                    file.write_all(&records)?;
                }
            }
            part.annotations.iter().for_each(|annotation| write::annotation(&mut out, annotation));
            file.write_all(&std::mem::take(&mut out))?;
        }
        if unchecked > 0 && !std::mem::replace(&mut self.told_of_files, true) {
            screen::note(&format!(
                "Left out {} that can't be checked for secrets. --with-files sends such files.",
                screen::count(unchecked, "file")
            ));
        }
        write::end(&mut out);
        file.write_all(&out)?;
        let mut file = file.into_inner()?;
        let bytes = file.stream_position()?;
        file.rewind()?;
        Ok(Prepared { file, bytes, hidden: self.hiding.found(), tag: self.tag() })
    }

    /// What every share of this transcript has, whatever its masks.
    fn tag(&self) -> String {
        format!("transcript-{}", hex::encode(&Sha256::digest(self.key.as_deref().unwrap_or_default())[..5]))
    }

    /// With other masks it is another conversation, so that a forgotten `--mask` shows nothing to those who have the
    /// first link. Nor is it ever the unmasked one that `import` makes of the same file.
    fn id(&self) -> String {
        let Share { mask, reveal, with_files, .. } = self.options;
        let sorted = |texts: &[String]| texts.iter().cloned().collect::<BTreeSet<_>>();
        let terms = serde_json::json!([self.key, sorted(mask), sorted(reveal), with_files]);
        format!("shared-{}", hex::encode(&Sha256::digest(terms.to_string())[..16]))
    }
}
