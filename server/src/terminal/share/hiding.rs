//! Finds the likely secrets in every text of a transcript, and hides them wherever they occur.

use std::collections::HashSet;

use anyhow::Result;
use cothread_redact::{Kind, Masks, Secret, find_secrets};
use cothread_transcripts::{Annotation, Details, Message, Part};
use serde_json::Value;

use crate::terminal::failure::Failure;
use crate::terminal::screen;

const MOST_LISTED: usize = 40;
/// The largest file that is searched as text.
const MAX_TEXT_BYTES: u64 = 8 << 20;

pub struct Hiding {
    texts: Vec<String>,
    chosen: usize,
    /// Those that are hidden or revealed already.
    settled: HashSet<String>,
    masks: Masks,
}

impl Hiding {
    pub fn new(masks: &[String], reveal: &[String]) -> Result<Self> {
        let made = Masks::new(masks).map_err(|error| Failure::Usage(error.to_string()))?;
        let settled = masks.iter().chain(reveal).cloned().collect();
        Ok(Self { texts: masks.to_vec(), chosen: masks.len(), settled, masks: made })
    }

    pub fn found(&self) -> usize {
        self.texts.len() - self.chosen
    }

    /// Tells of each new secret. `numbers` gives each message's place in the file.
    pub fn search(&mut self, parts: &mut [Part], numbers: &[usize]) -> Result<()> {
        let (mut found, mut numbers) = (Vec::new(), numbers.iter());
        for part in parts {
            let mut look = |place: &str, text: &str| {
                found.extend(secrets_in(text).into_iter().map(|secret| (secret, place.to_owned())));
            };
            around_messages(part).into_iter().for_each(|text| look("the title, notes or annotations", text));
            for (message, number) in part.messages.iter_mut().zip(&mut numbers) {
                let place = format!("message {number}");
                within(message).into_iter().for_each(|text| look(&place, text));
                for file in message.attachments.iter().filter(|file| file.content.size() <= MAX_TEXT_BYTES) {
                    let mut bytes = Vec::new();
                    file.content.write_to(&mut bytes)?;
                    look(&place, as_text(&bytes).unwrap_or_default());
                }
            }
        }
        found.retain(|(secret, _)| !self.is_kind_revealed(secret) && self.settled.insert(secret.text.clone()));
        if !found.is_empty() {
            tell(&found);
            self.texts.extend(found.into_iter().map(|(secret, _)| secret.text));
            self.masks = Masks::new(&self.texts)?;
        }
        Ok(())
    }

    fn is_kind_revealed(&self, secret: &Secret) -> bool {
        matches!(secret.kind, Kind::Email | Kind::Phone) && self.settled.contains(name_of(secret.kind))
    }

    pub fn hide(&self, part: &mut Part) {
        around_messages(part).into_iter().for_each(|text| *text = self.hidden(text));
        for message in &mut part.messages {
            for call in &mut message.tools {
                call.at = self.hidden(&message.text[..message.text.floor_char_boundary(call.at)]).len();
            }
            within(message).into_iter().for_each(|text| *text = self.hidden(text));
            message
                .tools
                .iter_mut()
                .for_each(|call| (call.at, call.request) = (message.text.floor_char_boundary(call.at), None));
        }
    }

    /// `None` for a file that is not text, or too large to search.
    pub fn hidden_file(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        as_text(bytes).map(|text| self.hidden(text).into_bytes())
    }

    /// In JSON a secret may be spelled with escapes, so its strings are masked one by one first.
    fn hidden(&self, text: &str) -> String {
        let Some(mut json) = as_json(text).filter(|_| !self.texts.is_empty()) else { return self.masks.hide(text) };
        let mut changed = false;
        each_string(&mut json, &mut |_, string| {
            let hidden = self.hidden(string);
            changed |= hidden != *string;
            *string = hidden;
        });
        if changed { self.masks.hide(&json.to_string()) } else { self.masks.hide(text) }
    }
}

fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| text.len() as u64 <= MAX_TEXT_BYTES && !text.contains('\0'))
}

fn as_json(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok())?
}

/// Gives each string with the name of the member that holds it.
fn each_string(json: &mut Value, visit: &mut dyn FnMut(&str, &mut String)) {
    let mut stack = vec![("", json)];
    while let Some((name, value)) = stack.pop() {
        match value {
            Value::String(text) => visit(name, text),
            Value::Array(items) => stack.extend(items.iter_mut().map(|item| (name, item))),
            Value::Object(members) => stack.extend(members.iter_mut().map(|(name, value)| (name.as_str(), value))),
            _ => {}
        }
    }
}

fn secrets_in(text: &str) -> Vec<Secret> {
    let Some(mut json) = as_json(text) else { return find_secrets(text) };
    // Names and numbers can be secrets too. Only what the text holds as it stands could be hidden there.
    let mut found: Vec<Secret> = find_secrets(text).into_iter().filter(|secret| !secret.text.contains('\\')).collect();
    each_string(&mut json, &mut |name, string| {
        found.extend(secrets_in(string));
        // Its name may be all that gives a password away, and escapes may have hidden that from the search above.
        if string.len() < 500 && !string.contains('\n') {
            found.extend(find_secrets(&format!("\"{name}\": \"{string}\"")));
        }
    });
    found
}

/// These two name every field, so that a new one is not sent unmasked by accident.
fn within(message: &mut Message) -> Vec<&mut String> {
    let Message { key: _, role: _, time: _, reply_to: _, author, model, text, reasoning, tools, attachments, state } =
        message;
    let mut texts = vec![author, text, reasoning];
    texts.extend(model.as_mut().into_iter().chain(attachments.iter_mut().map(|file| &mut file.name)));
    texts.extend(
        tools.iter_mut().flat_map(|call| [&mut call.name, &mut call.input].into_iter().chain(&mut call.output)),
    );
    if let Some(state) = state {
        texts.extend(state.last_error.iter_mut().chain(&mut state.marked_by));
        texts.extend(state.quote.iter_mut().map(|quote| &mut quote.text));
        texts.extend(state.stage.iter_mut().flat_map(|stage| &mut stage.title));
    }
    texts
}

fn around_messages(Part { key: _, messages: _, title, details, annotations }: &mut Part) -> Vec<&mut String> {
    let mut texts: Vec<&mut String> = title.iter_mut().collect();
    if let Some(Details {
        time: _,
        last_position: _,
        archived: _,
        folding: _,
        tags,
        notes,
        corrections,
        corrected_by,
    }) = details.as_deref_mut()
    {
        texts.extend([notes, corrections].into_iter().chain(tags).chain(corrected_by));
    }
    for Annotation { author, text, quote, resolved_by, .. } in annotations {
        texts.extend([author, text].into_iter().chain(quote).chain(resolved_by));
    }
    texts
}

fn name_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Key => "key",
        Kind::Password => "password",
        Kind::Email => "email",
        Kind::Phone => "phone",
    }
}

/// A terminal may be recorded too, so a key or a password is shown only by its start.
fn tell(found: &[(Secret, String)]) {
    screen::note(&format!("Hiding {}:", screen::count(found.len(), "likely secret")));
    for (Secret { kind, text }, place) in found.iter().take(MOST_LISTED) {
        let start: String = text.chars().take((text.chars().count() / 4).min(8)).collect();
        let shown = if matches!(kind, Kind::Email | Kind::Phone) { text.clone() } else { format!("{start}…") };
        screen::note(&format!("  {:<8}  {}  in {place}", name_of(*kind), shown.replace('\n', " ")));
    }
    if found.len() > MOST_LISTED {
        screen::note(&format!("  and {} more", found.len() - MOST_LISTED));
    }
}
