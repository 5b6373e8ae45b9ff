//! Tool calls, files and growth in what is imported. The readers' own tests cover each format.

use std::io::{Cursor, Write};

use cothread_app::wire::{Event, ToolState};
use reqwest::Method;
use serde_json::{Value, json};

use crate::stored_in;
use crate::support::client::{Answer, text};
use crate::support::server::Server;
use crate::support::transfer::{agent_lines, calls, result, says};

fn transcript() -> Vec<String> {
    let (command, output) = (json!({"timeout": 5, "command": "cargo\ntest"}), "1 passed\0 zqoutput");
    agent_lines(&[("user", json!("Run it")), calls("a", command), result("a", output), says("It passes.")])
}

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn chatgpt(id: &str, parts: Value) -> Vec<u8> {
    let message = json!({"author": {"role": "user"}, "content": {"content_type": "multimodal_text", "parts": parts}});
    json!([{"id": id, "title": id, "current_node": "1", "mapping": {"1": {"parent": null, "message": message}}}])
        .to_string()
        .into()
}

on_both_stores! {
    async fn tool_calls_are_kept_copied_to_forks_hidden_from_visitors_and_erased(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_one(transcript().concat()).await;
        let brief = chat.message(2).await.tools.remove(0);
        assert_eq!((&*brief.name, &*brief.summary, brief.state, brief.at), ("Bash", "cargo test", ToolState::Done, 0));
        let fork = chat.fork(2).await;
        for copy in [&chat, &fork] {
            assert_eq!(copy.get("/messages/2/tools/0").await.ok()["output"], "1 passed\u{fffd} zqoutput");
        }
        chat.get("/messages/2/tools/1").await.refused(404, "");
        let link = chat.excerpt(json!({})).await;
        for path in ["/messages", "/export?format=json", "/export?format=markdown", "/export?format=html"] {
            let seen = String::from_utf8(link.holder.bytes(&link.path(path)).await).unwrap();
            assert!(seen.contains("It passes.") && !seen.contains("cargo") && !seen.contains("zqoutput"), "{seen}");
        }
        chat.delete("/messages/2").await.ok();
        for copy in [&chat, &fork] {
            copy.get("/messages/2/tools/0").await.refused(404, "");
            assert!(!copy.export("json").await.contains("cargo"));
        }
        assert_eq!(chat.client.import(transcript().concat()).await.ok()["conversations"][0]["updated"], 0);
    }

    async fn a_transcript_imported_line_by_line_ends_as_if_imported_whole(store) {
        let server = Server::start(store).await;
        let (ada, bo, lines) = (server.user("Ada").await, server.user("Bo").await, transcript());
        let chat = ada.import_one(lines[0].clone()).await;
        let mut events = chat.listen().await;
        for (length, expected) in [(2, (1, 0)), (3, (0, 1)), (4, (0, 1)), (2, (0, 0))] {
            let entry = &ada.import(lines[..length].concat()).await.ok()["conversations"][0];
            assert_eq!(json!([entry["added"], entry["updated"]]), json!(expected), "{length}");
        }
        events.through(|event| matches!(event, Event::Message(message) if message.content == "It passes.")).await;
        let whole = bo.import_one(lines.concat()).await;
        assert_eq!(chat.export("markdown").await, whole.export("markdown").await);
    }

    async fn a_shared_conversation_grows_only_when_that_is_asked_for_and_never_while_locked(store) {
        let server = Server::start(store).await;
        let (ada, lines) = (server.user("Ada").await, transcript());
        let chat = ada.import_one(lines[..2].concat()).await;
        chat.share().await;
        assert!(text(&ada.import(lines.concat()).await.ok()["skipped"][0]["reason"]).contains("shared"));
        let insisting = async || Answer::to(ada.request(Method::POST, "/imports?mirror=true").body(lines.concat())).await.ok();
        chat.patch("", json!({"locked": true})).await.ok();
        insisting().await;
        assert_eq!(chat.message(2).await.content, "");
        chat.patch("", json!({"locked": false})).await.ok();
        assert_eq!((&insisting().await["skipped"], &*chat.message(2).await.content), (&json!([]), "It passes."));
    }

    async fn a_repeat_says_when_the_file_has_left_the_branch_that_is_here(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let lines = |texts: &[&str]| texts.iter().map(|text| format!("{}\n", json!({"conversation": "C", "author": "A", "text": text}))).collect::<String>();
        ada.import_one(lines(&["a", "b"])).await.say("Between").await;
        assert_eq!(ada.import(lines(&["a", "b", "c"])).await.ok()["skipped"], json!([]));
        let report = ada.import(lines(&["a", "other", "more"])).await.ok();
        assert!(text(&report["skipped"][0]["reason"]).contains("rewound") && report["skipped"][1].is_null(), "{report}");
    }

    async fn a_split_zip_brings_every_part_and_its_images_once(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let image = json!({"content_type": "image_asset_pointer", "asset_pointer": "file-service://file-Ab12"});
        let (first, second) = (chatgpt("One", json!([image, "Look"])), chatgpt("Two", json!(["Hello"])));
        let chat = ada.import_one(first.clone()).await;
        assert!(chat.message(1).await.content.contains("not imported"));
        let picture = b"\x89PNG\r\n\x1a\nzqpixels";
        let zip = zipped(&[("conversations-000.json", &first), ("conversations-001.json", &second), ("file-Ab12-cat.png", picture)]);
        for files in [1, 0] {
            let report = ada.import(zip.clone()).await.ok();
            assert_eq!((&report["conversations"][0]["files"], &report["conversations"][1]["title"]), (&json!(files), &json!("Two")));
        }
        let message = chat.message(1).await;
        assert_eq!((&*message.content, message.attachments[0].size), ("Look", picture.len() as i64));
        assert_eq!(chat.download(&message.attachments[0].id).await.bytes().await.unwrap(), &picture[..]);
        chat.delete("/messages/1").await.ok();
        ada.import(zip).await.ok();
        assert!(!stored_in(&server.folder.path().join("files"), "zqpixels"));
    }

    async fn an_archive_that_claims_to_unpack_past_the_limit_is_refused(store) {
        let server = Server::start(store).await;
        let mut zip = zipped(&[("conversations.json", &chatgpt("One", json!(["Hello"])))]);
        let directory = zip.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
        zip[directory + 24..directory + 28].copy_from_slice(&4_000_000_000u32.to_le_bytes());
        server.user("Ada").await.import(zip).await.refused(413, "unpack");
    }
}
