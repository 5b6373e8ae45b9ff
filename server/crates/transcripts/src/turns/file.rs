//! A file that a message refers to.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::error::Cause;
use crate::left_out::Loss;
use crate::markdown::escape;
use crate::output::Output;
use crate::{Attachment, Content};

const IN_MEMORY_BYTES: usize = 16 << 10;
const DOCUMENTS: [&str; 10] = ["pdf", "doc", "docx", "odt", "rtf", "epub", "ppt", "pptx", "xls", "xlsx"];
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub enum File<'a> {
    Text {
        name: String,
        text: Cow<'a, str>,
    },
    /// The base64 starts at `start`.
    Encoded {
        name: String,
        data: Cow<'a, str>,
        start: usize,
    },
    /// In the archive, if anywhere. `kind` is for the placeholder.
    ChatGpt {
        id: String,
        kind: &'static str,
        name: Option<String>,
    },
    Absent {
        kind: &'static str,
        name: Option<String>,
    },
}

pub(super) enum Found {
    Attachment(Attachment),
    Placeholder(String, Loss),
}

impl<'a> File<'a> {
    pub fn encoded(name: Option<String>, media_type: &str, data: Cow<'a, str>, start: usize) -> Self {
        let name = name.unwrap_or_else(|| {
            let (family, subtype) = media_type.split_once('/').unwrap_or(("", "bin"));
            let extension: String = subtype.chars().take_while(char::is_ascii_alphanumeric).take(10).collect();
            format!("{}.{extension}", if family == "image" { "image" } else { "file" })
        });
        Self::Encoded { name, data, start }
    }

    /// The text that a product read out of a document. Its name must not promise the document itself.
    pub fn extracted(name: Option<String>, text: Cow<'a, str>) -> Self {
        let mut name = name.unwrap_or("pasted".to_owned());
        let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        if extension.is_none_or(|extension| DOCUMENTS.contains(&&*extension)) {
            name.push_str(".txt");
        }
        Self::Text { name, text }
    }

    /// Only a data URL holds its file. Nothing is ever fetched.
    pub fn at_url(url: Cow<'a, str>, kind: &'static str, name: Option<String>) -> Self {
        let head = url.strip_prefix("data:").and_then(|rest| Some(rest.split_once(',')?.0));
        match head.filter(|head| head.ends_with(";base64")).map(str::to_owned) {
            Some(head) => Self::encoded(name, &head, url, "data:,".len() + head.len()),
            None => Self::Absent { kind, name },
        }
    }

    pub(super) fn find(self, out: &mut Output) -> Result<Found, Cause> {
        let (name, content) = match self {
            Self::Text { name, text } => (name, keep(text.into_owned().into_bytes(), out)?),
            Self::Encoded { name, data, start } => match BASE64.decode(data[start..].trim()) {
                Ok(bytes) => (name, keep(bytes, out)?),
                Err(_) => return Ok(placeholder("File", Some(name), Loss::UnreadablePart)),
            },
            Self::ChatGpt { id, kind, name } => match out.directory.with_chatgpt_id(&id) {
                Some((stored_name, content)) => (name.unwrap_or_else(|| stored_name.to_owned()), content),
                None => return Ok(placeholder(kind, name, Loss::AbsentFile)),
            },
            Self::Absent { kind, name } => return Ok(placeholder(kind, name, Loss::AbsentFile)),
        };
        Ok(Found::Attachment(Attachment { name, content, ..Attachment::default() }))
    }
}

fn keep(bytes: Vec<u8>, out: &mut Output) -> Result<Content, Cause> {
    Ok(if bytes.len() <= IN_MEMORY_BYTES { bytes.into() } else { Content::on_disk(out.spool.append(&*bytes)?) })
}

fn placeholder(kind: &str, name: Option<String>, loss: Loss) -> Found {
    let name = name.map(|name| format!(": {}", escape(&name))).unwrap_or_default();
    Found::Placeholder(format!("*[{kind} not imported{name}]*"), loss)
}
