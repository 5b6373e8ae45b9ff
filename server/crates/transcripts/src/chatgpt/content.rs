//! What one node of the tree holds, as a reader of the conversation would see it.

use serde_json::Value;

use super::citations::{escape, resolve};
use super::{list, text_of};
use crate::{Role, time};

pub enum Content {
    Said(Said),
    Reasoning(String),
    GeneratedImages(Said),
    Tool,
    System,
    Unreadable,
    /// Nothing that ChatGPT itself shows.
    Hidden,
}

pub struct Said {
    pub role: Role,
    pub text: String,
    pub model: Option<String>,
    pub time: Option<i64>,
}

pub fn read(json: &str) -> Content {
    let Ok(message) = serde_json::from_str::<Value>(json) else { return Content::Unreadable };
    let (content, metadata) = (&message["content"], &message["metadata"]);
    let kind = content["content_type"].as_str().unwrap_or("text");
    // A recap says only for how long the model thought.
    let is_context = matches!(kind, "user_editable_context" | "model_editable_context" | "reasoning_recap");
    if is_context || metadata["is_visually_hidden_from_conversation"] == true {
        return Content::Hidden;
    }
    let said = |role, text| Said {
        role,
        text,
        model: text_of(&metadata["model_slug"]).filter(|_| role == Role::Assistant).map(str::to_owned),
        time: created(&message["create_time"]),
    };
    let role = match text_of(&message["author"]["role"]).map(str::to_lowercase).as_deref() {
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        Some("tool") => {
            let images = list(&content["parts"]).iter().filter(|part| part["metadata"]["dalle"].is_object());
            let text = vec![placeholder("Generated image", None); images.count()].join("\n\n");
            return if text.is_empty() { Content::Tool } else { Content::GeneratedImages(said(Role::Assistant, text)) };
        }
        Some("system") if written_text(content).trim().is_empty() => return Content::Hidden,
        Some("system") => return Content::System,
        _ => return Content::Unreadable,
    };
    if text_of(&message["recipient"]).is_some_and(|recipient| !recipient.eq_ignore_ascii_case("all")) {
        return Content::Tool;
    }
    match kind {
        "thoughts" => Content::Reasoning(resolve(&thoughts(content), metadata)),
        "code" | "execution_output" => Content::Tool,
        "text" | "multimodal_text" if content["parts"].is_array() => {
            let written = written_text(content);
            let written = if role == Role::Assistant { resolve(&written, metadata) } else { written };
            let text = paragraphs([written].into_iter().chain(placeholders(content, metadata)));
            if text.is_empty() { Content::Hidden } else { Content::Said(said(role, text)) }
        }
        _ => Content::Unreadable,
    }
}

pub fn paragraphs(texts: impl IntoIterator<Item = String>) -> String {
    texts.into_iter().filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn created(value: &Value) -> Option<i64> {
    value.as_f64().and_then(time::from_epoch).or_else(|| time::parse(text_of(value)?).ok())
}

/// The typed parts, and the transcripts of spoken ones.
fn written_text(content: &Value) -> String {
    paragraphs(
        list(&content["parts"]).iter().filter_map(|part| part.as_str().or(part["text"].as_str())).map(From::from),
    )
}

fn thoughts(content: &Value) -> String {
    let steps = list(&content["thoughts"]).iter().flat_map(|thought| {
        [text_of(&thought["summary"]).map(|title| format!("**{title}**")), text_of(&thought["content"]).map(From::from)]
    });
    paragraphs(steps.flatten().chain([written_text(content)]))
}

/// The export's JSON only points at files, so each one gets a note where it was.
fn placeholders(content: &Value, metadata: &Value) -> Vec<String> {
    let (parts, attachments) = (list(&content["parts"]), list(&metadata["attachments"]));
    let attached: std::collections::HashSet<_> = attachments.iter().filter_map(|file| file["id"].as_str()).collect();
    let transcribed = parts.iter().any(|part| part["content_type"] == "audio_transcription");
    let inline = parts.iter().filter(|part| part.is_object() && !part["text"].is_string()).filter_map(|part| {
        // An uploaded image is listed twice, and the attachment has its name.
        let id = part["asset_pointer"].as_str().and_then(|pointer| pointer.rsplit('/').next());
        match part["content_type"].as_str().unwrap_or_default() {
            _ if id.is_some_and(|id| attached.contains(id)) => None,
            "image_asset_pointer" => Some(placeholder("Image", None)),
            kind if kind.contains("audio") => (!transcribed).then(|| placeholder("Audio", None)),
            _ => Some(placeholder("File", None)),
        }
    });
    let files = attachments.iter().map(|file| {
        let media_type = text_of(&file["mime_type"]).or(text_of(&file["mimeType"])).unwrap_or_default();
        placeholder(if media_type.starts_with("image/") { "Image" } else { "File" }, text_of(&file["name"]))
    });
    inline.chain(files).collect()
}

fn placeholder(kind: &str, name: Option<&str>) -> String {
    match name {
        Some(name) => format!("*[{kind} not imported: {}]*", escape(name)),
        None => format!("*[{kind} not imported]*"),
    }
}
