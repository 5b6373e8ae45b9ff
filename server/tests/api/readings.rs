//! What the model and search get of attached files.

use base64::prelude::{BASE64_STANDARD, Engine};
use cothread_app::wire::{Layer, ToolState};
use serde_json::{Value, json};

use crate::stored_in;
use crate::support::client::{Chat, until};
use crate::support::server::Server;

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const FACT: &str = "Set retry_budget to 7 for the walrus queue.";

/// Returns the file's id.
async fn attach(chat: &Chat, name: &str, bytes: impl Into<reqwest::Body>) -> String {
    let file = chat.upload(name, bytes).await;
    chat.send(json!({"content": "Here", "attachments": [file]})).await.ok();
    file
}

fn manual() -> String {
    format!("The manual begins.\n\n{}\n{FACT}\n\n{0}", "Nothing much is said here.\n".repeat(4000))
}

async fn hits(chat: &Chat, word: &str) -> Vec<Value> {
    chat.client.search(&[("q", word)]).await.ok()["items"].as_array().unwrap().clone()
}

on_both_stores! {
    async fn small_files_go_in_whole_pictures_as_pictures_and_a_damaged_one_by_name(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let notes = attach(&chat, "notes.md", "Walruses have tusks.").await;
        attach(&chat, "damaged.pdf", "%PDF-1.7 and no more").await;
        let picture = chat.upload("dot.png", BASE64_STANDARD.decode(PIXEL).unwrap()).await;
        chat.send(json!({"content": "What are these?", "ask": true, "attachments": [picture]})).await.ok();
        let call = server.model.next().await;
        for part in ["notes.md", "Walruses have tusks.", "damaged.pdf", "data:image/"] {
            assert!(call.holds(part), "{part}: {}", call.request);
        }
        let context = chat.context(chat.conclude(call).await.position).await;
        assert!(context.messages.iter().any(|part| part.layer == Layer::Files && part.content.contains("tusks")));
        assert_eq!(chat.get(&format!("/attachments/{notes}/text")).await.ok()["text"], "Walruses have tusks.");
    }

    async fn a_large_file_is_read_in_pieces_which_go_when_it_does(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let chat = ada.create().await;
        attach(&chat, "manual.txt", manual()).await;
        let told = chat.told(model, "Hello").await;
        assert!(told.contains("The manual begins.") && !told.contains(FACT) && told.len() < 40_000, "{}", told.len());
        let (_, start) = chat.try_tool(model, "read_file", json!({"name": "manual.txt"})).await;
        assert!(start.contains("The manual begins.") && !start.contains(FACT));
        let offset = manual().find(FACT).unwrap();
        for arguments in [json!({"name": "manual.txt", "offset": offset}), json!({"name": "manual.txt", "find": "RETRY_budget"})] {
            let (_, piece) = chat.try_tool(model, "read_file", arguments).await;
            assert!(piece.contains(FACT) && !piece.contains("The manual begins."), "{piece:.300}");
        }
        let fork = chat.fork(9).await;
        chat.delete("/messages/1").await.ok();
        for copy in [&chat, &fork] {
            let left = json!([copy.tool_call(7, 0).await, copy.tool_call(9, 0).await]).to_string() + &copy.told(model, "Still there?").await;
            assert!(!left.contains(FACT) && !left.contains("Nothing much"));
        }
        let elsewhere = ada.create().await;
        attach(&elsewhere, "other.txt", "Other").await;
        assert_eq!(elsewhere.try_tool(model, "read_file", json!({"name": "manual.txt"})).await.0, ToolState::Failed);
    }

    async fn a_files_text_is_found_and_recalled_until_its_message_is_deleted(store) {
        let server = Server::start(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        attach(&chat, "manual.txt", manual()).await;
        attach(&chat, "notes.txt", "Narwhals have one tusk.").await;
        until(async || !hits(&chat, "walrus").await.is_empty() && !hits(&chat, "narwhals").await.is_empty()).await;
        let hit = hits(&chat, "walrus").await.remove(0);
        assert_eq!((&hit["kind"], &hit["author"], &hit["position"]), (&json!("file"), &json!("manual.txt"), &json!(1)));
        assert!(hits(&server.user("Bo").await.create().await, "walrus").await.is_empty());
        let question = "What is the retry_budget of that queue?";
        let told = chat.told(model, question).await;
        assert!(told.contains(FACT) && told.contains("Narwhals") && chat.get("/messages/4/context").await.ok().to_string().contains(FACT));

        chat.delete("/messages/1").await.ok();
        chat.delete("/messages/2").await.ok();
        assert!(hits(&chat, "walrus").await.is_empty() && hits(&chat, "narwhals").await.is_empty());
        let left = chat.get("/messages/4/context").await.ok().to_string() + &chat.told(model, question).await;
        for gone in ["walrus", "Narwhals", "manual.txt", "The manual begins"] {
            assert!(!left.contains(gone) && !stored_in(&server.folder.path().join("files"), gone), "{gone}");
        }
    }
}
