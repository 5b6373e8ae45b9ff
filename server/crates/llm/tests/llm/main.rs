mod calls;
mod dialects;
mod failures;
mod history;
mod mock;
mod refusals;
mod requests;
mod round_trips;
mod schemas;
mod starter;
mod toy_model;

use cothread_llm::{Call, ChatMessage, Ending, Failure, Image, Piece, Pieces, Prompt, Role, Tool};
use futures::StreamExt;
use serde_json::{Value, json};

fn conversation(messages: &[(Role, &str)]) -> Prompt {
    Prompt {
        model: "m1".into(),
        messages: messages.iter().map(|&(role, content)| said(role, content)).collect(),
        tools: Vec::new(),
        temperature: None,
        window: 8192,
        reply_tokens: 1024,
    }
}

fn asking(question: &str) -> Prompt {
    conversation(&[(Role::User, question)])
}

fn said(role: Role, content: &str) -> ChatMessage {
    ChatMessage::new(role, content.into())
}

fn call(id: &str, arguments: &str) -> Call {
    Call { id: id.into(), name: "find".into(), arguments: arguments.into() }
}

fn calling(calls: &[Call]) -> ChatMessage {
    ChatMessage { calls: calls.into(), ..said(Role::Assistant, "") }
}

fn result(id: &str, content: &str) -> ChatMessage {
    ChatMessage { answers: Some(id.into()), ..said(Role::Tool, content) }
}

/// The image is `UE5H` in base64.
fn showing(content: &str) -> ChatMessage {
    ChatMessage { images: vec![Image { media_type: "image/png", bytes: "PNG".into() }], ..said(Role::User, content) }
}

fn schema() -> Value {
    json!({"type": "object", "properties": {"q": {"type": "string"}}})
}

fn with_tools(messages: &[ChatMessage]) -> Prompt {
    let tools = vec![Tool { name: "find".into(), description: "Finds.".into(), parameters: schema() }];
    Prompt { messages: messages.into(), tools, ..conversation(&[]) }
}

#[derive(Debug, PartialEq)]
struct Reply {
    reasoning: String,
    text: String,
    outcome: Result<Ending, Failure>,
}

impl Reply {
    fn ended(reasoning: &str, text: &str, ending: Ending) -> Self {
        Self { reasoning: reasoning.into(), text: text.into(), outcome: Ok(ending) }
    }

    async fn read(pieces: Pieces) -> Self {
        let Step { message, outcome, .. } = Step::read(pieces).await;
        assert!(message.calls.is_empty() && message.kept.is_none(), "{message:?}");
        Self { reasoning: message.reasoning, text: message.content, outcome }
    }
}

/// A reply as a caller would store it and send it back.
struct Step {
    message: ChatMessage,
    usage: Option<(u64, u64)>,
    outcome: Result<Ending, Failure>,
}

impl Step {
    /// Reads a whole stream, and checks what every stream promises.
    async fn read(pieces: Pieces) -> Self {
        let mut pieces: Vec<_> = pieces.collect().await;
        let outcome = pieces.pop().unwrap().map(|last| match last {
            Piece::End(ending) => ending,
            other => panic!("ended with {other:?}"),
        });
        let (mut message, mut usage) = (said(Role::Assistant, ""), None);
        for piece in pieces {
            match piece {
                Ok(Piece::Reasoning(part)) if !part.is_empty() => message.reasoning += &part,
                Ok(Piece::Text(part)) if !part.is_empty() && message.calls.is_empty() => message.content += &part,
                Ok(Piece::Call(call)) if !call.id.is_empty() => message.calls.push(call),
                Ok(Piece::Kept(kept)) if message.kept.is_none() => message.kept = Some(kept),
                Ok(Piece::Usage { input, output }) if usage.is_none() => usage = Some((input, output)),
                Ok(Piece::Loading(_)) => {}
                other => panic!("{other:?} before the end"),
            }
        }
        Self { message, usage, outcome }
    }
}
