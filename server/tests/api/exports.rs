use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use cothread_app::wire::Message;
use serde_json::{Value, json};

use crate::support::client::{Chat, text, until};
use crate::support::server::Server;
use crate::support::sharing::typed;
use crate::support::transfer::{agent_lines, calls, result, says};

const MARKUP: &str = "<img src=x onerror=alert(1)>";

pub fn unzipped(bytes: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let entry = |index| {
        let (mut entry, mut bytes) = (zip.by_index(index).ok()?, Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        Some((entry.name().unwrap().to_string(), bytes))
    };
    (0..).map_while(entry).collect()
}

fn picture() -> Vec<u8> {
    (0..2_000_000u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 24) as u8).collect()
}

/// A conversation with one of everything.
async fn rich(server: &Server) -> Chat {
    let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
    let opening =
        [("user", json!("Run it")), says("Running."), calls("a", json!({"command": MARKUP})), result("a", "```\nok")];
    let chat = ada.import_one(agent_lines(&opening).concat()).await;
    let (colleague, guest) =
        (chat.add(&bo).await, chat.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await);
    chat.patch("", json!({"title": format!("补数 / {MARKUP}"), "tags": ["data", "值班"]})).await.ok();
    let files = [colleague.upload("chart.png", picture()).await, colleague.upload("empty.json", "").await];
    colleague.send(json!({"content": "Why did it fail?", "ask": true, "attachments": files})).await.ok();
    let mut call = server.model.next().await;
    call.think("Let me see");
    call.finish("First try\n\n```rust\nlet open");
    chat.settled().await;
    chat.act("/messages/4/retry").await.ok();
    server.model.next().await.finish("The partition was late, $x^2$.");
    chat.settled().await;
    guest.send(json!({"content": MARKUP, "reply_to": 5, "quote": {"position": 5, "text": "partition"}})).await.ok();
    chat.say("A secret").await;
    chat.delete("/messages/7").await.ok();
    chat.ask("And tomorrow?").await;
    server.model.next().await.refuse(401, json!({"message": "No key"}));
    chat.settled().await;
    chat.edit(8, "And on Monday?").await.ok();
    colleague.mark(5, Some("verified")).await.ok();
    chat.pin(5).await.ok();
    let thread = colleague.annotate(5, json!({"content": "Which one?", "quote": "partition"})).await;
    let gone = guest.annotate(1, json!({"content": "Never mind"})).await;
    chat.annotate(5, json!({"content": "Tuesday's", "reply_to": thread})).await;
    chat.annotate(1, json!({"content": "Still here", "reply_to": gone})).await;
    chat.delete(&format!("/annotations/{gone}")).await.ok();
    chat.patch(&format!("/annotations/{thread}"), json!({"resolved": true})).await.ok();
    chat.post("/texts/notes/updates", json!({"update": typed("Ask the 数据 team").0})).await.ok();
    chat.patch(
        "/memory",
        json!({"corrections": "Three hours.", "folding": {"after": 80, "keep": 50, "unit": "messages"}}),
    )
    .await
    .ok();
    chat.patch("", json!({"archived": true})).await.ok();
    chat
}

/// All that the API tells of it, without ids and what belongs to a model call.
async fn told(chat: &Chat) -> Value {
    let page = chat.page("limit=1000&annotations=true").await;
    let (mut messages, mut contents) = (Vec::new(), Vec::new());
    for mut message in page.items {
        for file in &mut message.attachments {
            let bytes = chat.download(&std::mem::take(&mut file.id)).await.bytes().await.unwrap();
            contents.push(json!(hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))));
        }
        for number in 0..message.tools.len() {
            contents.push(chat.get(&format!("/messages/{}/tools/{number}", message.position)).await.ok());
        }
        message.author.id = None;
        messages.push(Message { id: String::new(), client_id: None, attempt: 0, context: None, ..message });
    }
    let place = |id: &String| page.annotations.iter().position(|other| other.id == *id).unwrap().to_string();
    let mut annotations = page.annotations.clone();
    annotations
        .iter_mut()
        .for_each(|it| (it.id, it.reply_to, it.author.id) = (place(&it.id), it.reply_to.as_ref().map(place), None));
    let (own, memory, notes) = (chat.get("").await.ok(), chat.memory().await, chat.get("/texts/notes").await.ok());
    let details = ["title", "tags", "archived", "created_at"].map(|field| own[field].clone());
    json!([
        messages,
        contents,
        annotations,
        details,
        notes["content"],
        memory.corrections,
        memory.corrected_by,
        memory.folding
    ])
}

on_both_stores! {
    async fn json_and_the_zip_come_back_whole_in_a_fresh_install(store) {
        let (server, fresh) = (Server::start(store).await, Server::start(store).await);
        let chat = rich(&server).await;
        let (original, zip) = (told(&chat).await, chat.client.bytes("/export").await);
        assert!(original[0][3]["replaced"] == true && original[2].as_array().unwrap().len() == 4 && original[4] != "", "{original}");
        for (name, file) in [("Ada", chat.export("json").await.into_bytes()), ("Cy", zip)] {
            let importer = fresh.user(name).await;
            let report = importer.import(file.clone()).await.ok();
            let copy = importer.chat(&text(&report["conversations"][0]["id"]));
            assert_eq!((told(&copy).await, &report["skipped"]), (original.clone(), &json!([])));
            assert!(copy.page("").await.items.iter().all(|message| message.author.id.is_none()));
            let again = &importer.import(file).await.ok()["conversations"][0];
            assert_eq!(["added", "updated", "annotations", "files"].map(|count| &again[count]), [0; 4]);
            let thread = &copy.page("annotations=true").await.annotations[0];
            copy.annotate(5, json!({"content": "Thanks", "reply_to": thread.id})).await;
        }
    }

    async fn ones_own_export_doubles_nothing_and_a_newer_one_brings_its_edits(store) {
        let server = Server::start(store).await;
        let (chat, bo) = (server.user("Ada").await.create().await, server.user("Bo").await);
        chat.say("A long first wording").await;
        let older = chat.export("json").await;
        let entry = chat.client.import(chat.client.bytes("/export").await).await.ok()["conversations"][0].clone();
        assert_eq!(json!([entry["id"], entry["messages"], entry["added"]]), json!([chat.id, 1, 0]));
        let copy = bo.import_one(older.clone()).await;
        chat.edit(1, "Short").await.ok();
        for file in [chat.export("json").await, older.clone()] {
            bo.import(file).await.ok();
            assert_eq!(copy.texts().await, ["Short"]);
        }
        chat.delete("").await.ok();
        assert_eq!(chat.client.import_one(older).await.texts().await, ["A long first wording"]);
    }

    async fn the_readable_exports_keep_text_as_text(store) {
        let server = Server::start(store).await;
        let chat = rich(&server).await;
        let page = chat.export("html").await;
        assert!(!page.contains(MARKUP) && !page.contains("<script") && !page.contains("A secret"));
        for wanted in ["&lt;img src=x", "<math", "data:image/png;base64,", "Which one?", "verified (Bo)", "Gus (guest)", "Let me see"] {
            assert!(page.contains(wanted), "{wanted}");
        }
        let document = chat.export("markdown").await;
        assert!(document.starts_with("# 补数 / \\<img src=x"), "{document}");
        let rendered = cothread_app::markdown::render(&document, None);
        assert_eq!(rendered.matches("<h2>").count(), 9 + 1, "no open block swallows a heading: {document}");

        let request = chat.client.request(reqwest::Method::GET, &chat.path("/export?format=markdown"));
        let response = request.header("accept-language", "zh-CN").send().await.unwrap();
        assert!(response.headers()["content-disposition"].to_str().unwrap().ends_with("%E8%A1%A5%E6%95%B0%20img%20src%3Dx%20onerror%3Dalert%281%29.md"));
        assert!(response.text().await.unwrap().contains("已验证 (Bo)"));
        chat.get("/export?format=pdf").await.refused(400, "markdown");
    }

    async fn the_zip_holds_what_is_mine_and_nothing_else(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        assert!(unzipped(&ada.bytes("/export").await).is_empty());
        bo.import_texts("Theirs", ["Shared with Ada"]).await.add(&ada).await;
        ada.import_texts("Trashed", ["Gone"]).await.delete("").await.ok();
        let chat = ada.import_texts("../..", (0..450).map(|number| format!("Message {number}"))).await;
        let file = chat.upload("a: b?.txt", "Attached").await;
        chat.send(json!({"content": "Here", "attachments": [file]})).await.ok();
        let (files, folder) = (unzipped(&ada.bytes("/export").await), format!("Conversation {}", chat.id));
        let names = ["conversation.json".into(), "conversation.md".into(), format!("files/{file}-a b.txt")].map(|name| format!("{folder}/{name}"));
        assert_eq!(files.keys().cloned().collect::<Vec<_>>(), names);
        let document = String::from_utf8(files[&names[1]].clone()).unwrap();
        assert!(document.contains("Message 449") && document.contains(&format!("(files/{file}-a%20b.txt)")));
        assert_eq!(files[&names[2]], b"Attached");
    }

    async fn an_excerpt_is_exported_masked_and_imports_as_a_conversation_of_its_own(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.import_texts("Plan", ["Private", "Also private", "Ship Falcon?", "Falcon ships."]).await;
        let link = chat.excerpt(json!({"positions": [3, 4], "masks": ["Falcon"]})).await;
        let copy = bo.import_one(link.holder.bytes(&link.path("/export")).await).await;
        assert_eq!((copy.texts().await, copy.message(2).await.reply_to), (link.texts().await, Some(1)));
        assert_eq!(bo.import_one(chat.export("json").await).await.texts().await, chat.texts().await);
    }

    async fn a_deletion_reaches_an_imported_summary(store) {
        let server = Server::start_with(store, &[("COTHREAD_RATE_LIMIT", "off")]).await;
        server.model.summarise(|_| Some("Launch\nThey chose zqcodename.".into()));
        let (chat, bo) = (server.user("Ada").await.create().await, server.user("Bo").await);
        for number in 0..55 {
            chat.say(&format!("Point {number}")).await;
        }
        until(async || !chat.stage_summaries().await.is_empty()).await;
        let copy = bo.import_one(chat.export("json").await).await;
        assert_eq!((copy.texts().await, copy.outline("").await), (chat.texts().await, chat.outline("").await));
        let (summary, mut events) = (copy.stage_summaries().await.remove(0), copy.listen().await);
        copy.delete("/messages/3").await.ok();
        events.through(|event| matches!(event, cothread_app::wire::Event::Message(it) if it.position == summary.position)).await;
    }
}
