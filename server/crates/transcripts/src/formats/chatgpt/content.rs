//! What one node of the tree holds, as a reader of the conversation would see it.

use std::collections::HashSet;

use super::citations::resolve;
use crate::Role;
use crate::json::Json;
use crate::left_out::Loss;
use crate::turns::{Draft, File, Piece, add_paragraph};

pub fn read(message: Json) -> Draft {
    let (content, metadata, author) = (message.get("content"), message.get("metadata"), message.get("author"));
    let (kind, role) = (content.get("content_type").word(), author.get("role").word());
    let lost_unless_blank = |loss| if written_text(content).is_empty() { Draft::default() } else { Draft::lost(loss) };
    let recipient = message.get("recipient").trimmed().filter(|recipient| !recipient.eq_ignore_ascii_case("all"));
    let pieces = match (&*role, &*kind) {
        // A recap says only for how long the model thought.
        (_, "reasoning_recap") => return Draft::default(),
        (_, "user_editable_context") => return Draft::lost(Loss::Context),
        (_, "model_editable_context") if content.get("model_set_context").trimmed().is_none() => {
            return Draft::default();
        }
        (_, "model_editable_context") => return Draft::lost(Loss::Context),
        ("system", _) => return lost_unless_blank(Loss::System),
        _ if metadata.get("is_visually_hidden_from_conversation").is_true() => return lost_unless_blank(Loss::Context),
        ("tool", _) | ("assistant", "execution_output") => {
            let report = Piece::Report { tool: author.get("name").text(), output: written_text(content) };
            [report].into_iter().chain(made_files(content, metadata).map(Piece::File)).collect()
        }
        ("assistant", _) if recipient.is_some() || kind == "code" => {
            vec![Piece::call(String::new(), recipient.unwrap_or_default(), written_text(content), None)]
        }
        ("assistant", "thoughts") => vec![Piece::Reasoning(resolve(thoughts(content), metadata).into())],
        ("user" | "assistant", "" | "text" | "multimodal_text") if content.get("parts").is_array() => {
            let text = if role == "user" { written_text(content) } else { resolve(written_text(content), metadata) };
            [Piece::Text(text.into())]
                .into_iter()
                .chain(files(content, metadata).into_iter().map(Piece::File))
                .collect()
        }
        _ => return Draft::lost(Loss::Unreadable),
    };
    let mut draft = Draft::new(if role == "user" { Role::User } else { Role::Assistant }, "ChatGPT", pieces);
    if let Some(name) = author.get("name").name().filter(|_| role == "user") {
        draft.author = name;
    }
    Draft { model: metadata.get("model_slug").name(), time: message.get("create_time").time(), ..draft }
}

/// The typed parts, the transcripts of spoken ones, and what tools write.
fn written_text(content: Json) -> String {
    let parts = content.get("parts").items().map(|part| part.get("text").or(part));
    let mut text = String::new();
    for part in parts.chain([content.get("text"), content.get("result")]).filter_map(Json::scalar) {
        add_paragraph(&mut text, &part);
    }
    text
}

fn thoughts(content: Json) -> String {
    let mut text = String::new();
    for thought in content.get("thoughts").items() {
        add_paragraph(
            &mut text,
            &thought.get("summary").trimmed().map(|title| format!("**{title}**")).unwrap_or_default(),
        );
        add_paragraph(&mut text, thought.get("content").text().trim());
    }
    add_paragraph(&mut text, &written_text(content));
    text
}

/// The id in a pointer such as `file-service://file-abc` or `sediment://file_123`.
fn pointed_id(pointer: Json) -> String {
    pointer.text().rsplit('/').next().unwrap_or_default().to_owned()
}

fn files<'a>(content: Json, metadata: Json) -> Vec<File<'a>> {
    let (parts, attachments) = (content.get("parts"), metadata.get("attachments"));
    let attached: HashSet<_> = attachments.items().filter_map(|file| file.get("id").scalar()).collect();
    let transcribed = parts.items().any(|part| part.get("content_type").word() == "audio_transcription");
    let inline = parts.items().filter(|part| part.is_object() && part.get("text").is_null()).filter_map(|part| {
        let id = pointed_id(part.get("audio_asset_pointer").or(part).get("asset_pointer"));
        let kind = match &*part.get("content_type").word() {
            // An uploaded image is listed twice, and the attachment has its name.
            _ if attached.contains(&*id) => return None,
            "image_asset_pointer" => "Image",
            kind if kind.contains("audio") && transcribed => return None,
            kind if kind.contains("audio") => "Audio",
            _ => "File",
        };
        Some(File::ChatGpt { id, kind, name: None })
    });
    let listed = attachments.items().map(|file| {
        let is_image = file.get("mime_type").or(file.get("mimeType")).word().starts_with("image/");
        let kind = if is_image { "Image" } else { "File" };
        File::ChatGpt { id: file.get("id").text(), kind, name: file.get("name").trimmed() }
    });
    inline.chain(listed).collect()
}

/// Generated images and plotted charts. A tool's other images are pages and screens that only the model saw.
fn made_files<'a>(content: Json<'a>, metadata: Json<'a>) -> impl Iterator<Item = File<'a>> {
    let is_generated =
        |part: &Json| ["dalle", "generation"].iter().any(|key| part.get("metadata").get(key).is_object());
    let images = content.get("parts").items().filter(is_generated).map(|part| part.get("asset_pointer"));
    let charts = metadata.get("aggregate_result").get("messages").items().map(|shown| shown.get("image_url"));
    let pointers = images.chain(charts).filter(|pointer| !pointer.is_null());
    pointers.map(|pointer| File::ChatGpt { id: pointed_id(pointer), kind: "Generated image", name: None })
}
