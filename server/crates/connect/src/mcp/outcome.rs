//! Turns rmcp's results and errors into answers and plain sentences.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::ServiceError;
use rmcp::model::{CallToolResponse, ContentBlock, ResourceContents};
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

use crate::secrets::Secrets;
use crate::{Answer, Error};

pub fn answer(response: CallToolResponse, secrets: &Secrets) -> Answer {
    let CallToolResponse::Complete(result) = response else {
        return failure("The tool asks for more input or runs as a background task. Neither is supported.", secrets);
    };
    let mut answer = Answer { failed: result.is_error == Some(true), ..Answer::default() };
    // Servers should repeat structured content as text, and not all do.
    let has_text = result.content.iter().any(|block| matches!(block, ContentBlock::Text(_)));
    if let Some(structured) = result.structured_content.filter(|_| !has_text) {
        answer.add_text(&structured.to_string(), secrets);
    }
    for block in result.content {
        match block {
            ContentBlock::Text(block) => answer.add_text(&block.text, secrets),
            ContentBlock::Image(image) => add_encoded(&mut answer, &image.mime_type, &image.data, secrets),
            ContentBlock::Audio(audio) => add_encoded(&mut answer, &audio.mime_type, &audio.data, secrets),
            ContentBlock::ResourceLink(link) => answer.add_text(&format!("{}: {}", link.name, link.uri), secrets),
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { text, .. } => answer.add_text(&text, secrets),
                ResourceContents::BlobResourceContents { mime_type, blob, .. } => {
                    add_encoded(&mut answer, mime_type.as_deref().unwrap_or("unknown type"), &blob, secrets);
                }
                _ => answer.add_text("[Left out: a resource of an unknown kind]", secrets),
            },
            _ => answer.add_text("[Left out: content of an unknown kind]", secrets),
        }
    }
    answer
}

fn add_encoded(answer: &mut Answer, media_type: &str, base64: &str, secrets: &Secrets) {
    match BASE64_STANDARD.decode(base64) {
        Ok(bytes) => answer.add_file(media_type, bytes, secrets),
        Err(_) => answer.add_text(&format!("[Left out: {media_type} that is not valid base64]"), secrets),
    }
}

pub fn failure(text: &str, secrets: &Secrets) -> Answer {
    Answer { text: secrets.hide(text), failed: true, images: Vec::new() }
}

pub fn open_error(error: ClientInitializeError) -> Error {
    match error {
        ClientInitializeError::TransportError { error, .. } => transport_error(&error),
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => open_error(*fallback),
        ClientInitializeError::ConnectionClosed(_) => Error::new("The MCP server closed the connection at the start."),
        other => Error::new(format!("The MCP server could not be opened: {other}")),
    }
}

pub fn service_error(error: ServiceError) -> Error {
    match error {
        ServiceError::TransportSend(error) => transport_error(&error),
        ServiceError::ResponseTooLarge { max_line_length } => Error::too_large(max_line_length),
        ServiceError::McpError(refusal) => Error::new(format!("The MCP server refused: {}", refusal.message)),
        ServiceError::TransportClosed => Error::new(
            "The MCP server's answer broke off or was too large, though the request may have been carried out.",
        ),
        other => Error::new(format!("The MCP server's answer could not be used: {other}")),
    }
}

fn transport_error(error: &DynamicTransportError) -> Error {
    match error.error.downcast_ref::<StreamableHttpError<Error>>() {
        Some(StreamableHttpError::Client(error)) => error.clone(),
        Some(StreamableHttpError::SessionExpired) => Error::new("The MCP server has ended the session. Try again."),
        _ => Error::new(format!("The connection to the MCP server failed: {}.", error.error)),
    }
}
