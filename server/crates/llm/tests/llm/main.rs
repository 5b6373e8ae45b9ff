mod dialects;
mod failures;
mod mock;
mod requests;
mod starter;
mod toy_model;

use cothread_llm::{ChatMessage, Ending, Failure, Piece, Pieces, Prompt, Role};
use futures::StreamExt;

fn conversation(messages: &[(Role, &str)]) -> Prompt {
    Prompt {
        model: "m1".into(),
        messages: messages.iter().map(|&(role, content)| ChatMessage { role, content: content.into() }).collect(),
        temperature: None,
        window: 8192,
        reply_tokens: 1024,
    }
}

fn asking(question: &str) -> Prompt {
    conversation(&[(Role::User, question)])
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

    /// Reads a whole stream, and checks what every stream promises.
    async fn read(pieces: Pieces) -> Self {
        let mut pieces: Vec<_> = pieces.collect().await;
        let outcome = pieces.pop().unwrap().map(|last| match last {
            Piece::End(ending) => ending,
            other => panic!("ended with {other:?}"),
        });
        let (mut reasoning, mut text) = (String::new(), String::new());
        for piece in pieces {
            match piece {
                Ok(Piece::Reasoning(part)) if !part.is_empty() => reasoning += &part,
                Ok(Piece::Text(part)) if !part.is_empty() => text += &part,
                Ok(Piece::Loading(_)) => {}
                other => panic!("{other:?} before the end"),
            }
        }
        Self { reasoning, text, outcome }
    }
}
