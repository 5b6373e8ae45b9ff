//! Searching and exporting documents, and what agents get of them.

use cothread_app::wire::{Layer, ReplyContext};
use serde_json::json;

use crate::exports::unzipped;
use crate::support::client::{Chat, text};
use crate::support::documents::BACKFILL;
use crate::support::model::Model;
use crate::support::server::{Server, Store};
use crate::support::sharing::typed;

/// What a turn is given from documents.
async fn recalled(chat: &Chat, model: &Model, question: &str) -> String {
    let sent = chat.told(model, question).await;
    let context = chat.get(&format!("/messages/{}/context", chat.last().await.position)).await.ok();
    let parts = serde_json::from_value::<ReplyContext>(context).unwrap().messages.into_iter();
    let passages: String = parts.filter(|part| part.layer == Layer::Documents).map(|part| part.content).collect();
    assert!(if passages.is_empty() {
        !sent.contains("[From the team's")
    } else {
        sent.contains(&json!(passages).to_string())
    });
    passages
}

async fn add_to(chat: &Chat, words: &str) {
    chat.post("/texts/document/updates", json!({"update": typed(words).0})).await.ok();
}

#[tokio::test]
async fn documents_are_found_and_recalled_by_meaning() {
    crate::unless_stuck(async {
        let server = Server::start_with(Store::Sqlite, &[("COTHREAD_EMBEDDING_MODEL", "")]).await;
        let ada = server.user("Ada").await;
        let billing =
            ["Which database did we pick for billing?", "We picked PostgreSQL, because billing needs transactions."];
        ada.import_texts("Backfill", BACKFILL).await.build().await;
        ada.import_texts("Storage", billing).await.build().await;
        ada.indexed().await;
        assert_eq!(ada.library("q=invoicing+datastore").await[0], "Storage");
        assert_eq!(ada.library("q=夜间任务失败的原因").await[0], "Backfill");
        let (chat, model) = (ada.create().await, &server.model);
        assert!(recalled(&chat, model, "What database was chosen for billing?").await.contains("PostgreSQL"));
        for unrelated in ["What is the boiling point of mercury?", "Thanks!", "Write a poem about my job."] {
            assert_eq!(recalled(&chat, model, unrelated).await, "");
        }
    })
    .await;
}

on_both_stores! {
    async fn search_finds_edits_and_titles_and_leaves_the_search_of_messages_alone(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let (chat, other) = (ada.import_texts("Backfill", BACKFILL).await, ada.import_texts("Other", BACKFILL).await);
        chat.build().await;
        other.build().await;
        other.publish(true).await.ok();
        add_to(&chat, "Ask the 鹈鹕 pelican desk first.\n\n").await;
        chat.patch("", json!({"title": "Ostrich"})).await.ok();
        ada.indexed().await;
        let hit = &ada.get("/documents?q=pelican").await.ok()["items"][0];
        let [start, end] = [0, 1].map(|side| hit["highlights"][0][side].as_u64().unwrap() as usize);
        assert_eq!((&text(&hit["snippet"])[start..end], text(&hit["url"])), ("pelican", format!("{}/library/{}", server.url, chat.id)));
        for (query, titles) in [("q=鹈鹕", &["Ostrich"][..]), ("q=ostrich", &["Ostrich"]), ("q=walrus&published=true", &["Other"]), ("q=zebra", &[])] {
            assert_eq!(ada.library(query).await, titles, "{query}");
        }
        assert_eq!(ada.library("q=walrus").await.len(), 2);
        assert_eq!(ada.search(&[("q", "walrus")]).await.ok()["items"].as_array().unwrap().len(), 2);
        ada.get(&format!("/documents?q={}", "a".repeat(2001))).await.refused(422, "the limit is 2000");
    }

    async fn a_turn_draws_only_on_documents_that_everyone_there_can_read(store) {
        let server = Server::start(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        let source = ada.import_texts("Backfill", BACKFILL).await;
        source.build().await;
        add_to(&source, "### The pelican rota\n\nThe pelican rota changes on Tuesdays.\n\n").await;
        ada.indexed().await;
        let draws = async |chat: &Chat| {
            let by_recall = recalled(chat, model, "When does the pelican rota change?").await.contains("on Tuesdays");
            let (_, found) = chat.try_tool(model, "search_history", json!({"query": "pelican rota"})).await;
            assert_eq!(found.contains("on Tuesdays"), by_recall, "{found}");
            by_recall
        };
        let (private, shared, linked) = (ada.create().await, ada.create().await, ada.create().await);
        shared.add(&bo).await;
        linked.link(json!({"role": "collaborator", "anonymous": true})).await;
        let his = bo.create().await;
        assert_eq!([draws(&private).await, draws(&shared).await, draws(&linked).await, draws(&his).await], [true, false, false, false]);
        assert!(private.get("/outside-replies").await.ok()["items"].as_array().unwrap().contains(&json!(2)));
        // Someone who comes later sees only what they can read themselves.
        let late = private.add(&bo).await;
        let context = async |chat: &Chat, reply| chat.get(&format!("/messages/{reply}/context")).await.ok().to_string();
        let sees = async |chat: &Chat, reply| match reply {
            2 => context(chat, reply).await.contains("on Tuesdays"),
            _ => chat.all_about(reply).await.contains("on Tuesdays"),
        };
        assert_eq!([sees(&private, 2).await, sees(&late, 2).await, sees(&late, 4).await], [true, false, false]);

        source.publish(true).await.ok();
        assert_eq!([draws(&shared).await, draws(&linked).await, draws(&his).await], [true, false, true]);
        assert!(sees(&late, 2).await && sees(&late, 4).await);
        assert!(recalled(&his, model, "Which partition arrived late, the walrus?").await.contains(&format!("(/library/{})", source.id)));
        let reply = his.last().await.position;
        assert!(context(&his, reply).await.contains("two hours late"));
        source.delete("/messages/2").await.ok();
        assert!(!context(&his, reply).await.contains("two hours late"));
        source.delete("").await.ok();
        assert!(!draws(&his).await && !sees(&late, 2).await);
    }

    async fn the_export_is_a_folder_with_an_index_whose_links_work(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let mut chats = Vec::new();
        for title in ["../CON: a [plan]?", "Same", "same", &"补".repeat(200), "???"] {
            chats.push(ada.import_texts(title, BACKFILL).await);
        }
        ada.post("/document-builds", json!({})).await.ok();
        ada.built().await;
        add_to(&chats[0], &format!("See [this](/library/{}).\n\n", chats[1].id)).await;
        chats[0].publish(true).await.ok();
        let folder = async |bytes: Vec<u8>| {
            let files = unzipped(&bytes).into_iter();
            let file = |(name, bytes): (String, _)| (name.strip_prefix("library/").unwrap().to_owned(), String::from_utf8(bytes).unwrap());
            files.map(file).collect::<std::collections::BTreeMap<_, _>>()
        };
        let files = folder(ada.bytes("/documents/export").await).await;
        let targets: Vec<_> = files["index.md"].lines().filter_map(|line| line.rsplit_once("](")?.1.strip_suffix(')')).collect();
        assert_eq!((files.len(), targets.len()), (6, 5));
        for target in targets {
            let name = percent_encoding::percent_decode_str(target).decode_utf8().unwrap();
            assert!(name.len() < 160 && name.chars().all(|it| it.is_alphanumeric() || "-.".contains(it)), "{name}");
            assert!(files[&*name].contains("walrus"));
        }
        let name = format!("con-a-plan-{}.md", chats[0].id);
        assert!(files[&name].starts_with("# ../CON: a \\[plan\\]?\n"));
        assert!(files[&name].contains(&format!("[this](same-{}.md)", chats[1].id)));
        assert!(files[&name].contains(&format!("]({}/c/{}/m/2)", server.url, chats[0].id)));

        assert_eq!(folder(ada.bytes("/documents/export?published=true").await).await.len(), 2);
        let his = folder(bo.bytes("/documents/export").await).await;
        assert!(his.len() == 2 && !his[&name].contains("/c/"));
        assert_eq!(bo.bytes(&format!("/documents/{}/export", chats[0].id)).await, his[&name].as_bytes());
    }
}
