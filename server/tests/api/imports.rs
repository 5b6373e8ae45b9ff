use cothread_app::wire::AuthorType::{Agent, Human};
use cothread_app::wire::Event;
use serde_json::{Value, json};

use crate::support::client::{Events, text};
use crate::support::server::Server;

fn chatgpt(title: &str, texts: &[&str]) -> Value {
    let mut mapping = json!({"0": {"parent": null, "children": ["1"], "message": null}});
    for (text, node) in texts.iter().zip(1..) {
        let role = ["assistant", "user"][node % 2];
        let content = json!({"content_type": "text", "parts": [text]});
        let message = json!({"id": format!("{title}{node}"), "author": {"role": role}, "create_time": 1_700_000_000 + node, "content": content});
        mapping[node.to_string()] = json!({"parent": (node - 1).to_string(), "children": [], "message": message});
    }
    json!({"id": title, "title": title, "mapping": mapping, "current_node": texts.len().to_string()})
}

fn counts(report: &Value) -> Vec<(u64, u64)> {
    let count = |item: &Value| (item["messages"].as_u64().unwrap(), item["added"].as_u64().unwrap());
    report["conversations"].as_array().unwrap().iter().map(count).collect()
}

on_both_stores! {
    async fn an_export_comes_in_whole_starts_no_turn_and_can_be_continued(store) {
        let server = Server::start(store).await;
        let ada = server.user("User").await;
        let report = ada.import(json!([chatgpt("Trip", &["Where to?", "Oslo"])]).to_string()).await.ok();
        let chat = ada.chat(&text(&report["conversations"][0]["id"]));
        let seen = chat.page("").await.items.into_iter().map(|message| (message.author_type, message.author.id, message.reply_to, message.created_at));
        let expected = [(Human, None, None, "2023-11-14T22:13:21Z".to_owned()), (Agent, None, Some(1), "2023-11-14T22:13:22Z".into())];
        assert_eq!(seen.collect::<Vec<_>>(), expected, "an imported author is a label, even one with an account's name");
        chat.ask("When?").await;
        assert_eq!(server.model.next().await.history(), ["User: Where to?", "Oslo", "User: When?"]);
    }

    async fn a_repeat_adds_only_what_is_new_for_that_importer(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let file = json!([chatgpt("Trip", &["a", "b", "c"])]).to_string();
        let (first, second) = tokio::join!(ada.import(file.clone()), ada.import(file.clone()));
        let (first, second) = (first.ok(), second.ok());
        assert_eq!(first["conversations"][0]["id"], second["conversations"][0]["id"]);
        assert_eq!(counts(&first)[0].1 + counts(&second)[0].1, 3);

        let chat = ada.chat(&text(&first["conversations"][0]["id"]));
        chat.delete("/messages/1").await.ok();
        let grown = ada.import(json!([chatgpt("Trip", &["a", "b", "c", "d"])]).to_string()).await.ok();
        assert_eq!(counts(&grown), [(4, 1)]);
        assert_eq!((chat.message(1).await.deleted, chat.message(4).await.reply_to), (true, Some(3)));
        assert_eq!(counts(&bo.import(file.clone()).await.ok()), [(3, 3)]);
        chat.delete("").await.ok();
        assert_eq!(counts(&ada.import(file).await.ok()), [(3, 3)]);
    }

    async fn a_repeat_publishes_nothing_into_a_conversation_that_was_shared(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let chat = ada.import_texts("Trip", ["a", "b"]).await;
        let share = chat.share().await;
        ada.import_texts("Trip", ["a", "b", "private"]).await;
        assert_eq!(chat.page("").await.last_position, 2);
        chat.delete(&format!("/shares/{}", text(&share["id"]))).await.ok();
        ada.import_texts("Trip", ["a", "b", "private"]).await;
        assert_eq!(chat.message(3).await.content, "private");
    }

    async fn plain_lines_keep_their_order_across_batches_and_equal_ones_all_stay(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let line = |number: usize| {
            let text = if number.is_multiple_of(2) { "same".to_owned() } else { number.to_string() };
            format!("{}\n", json!({"conversation": number % 2, "author": "A", "text": text, "other": 1}))
        };
        let file: String = (0..5000).map(line).collect();
        let report = ada.import(file.clone()).await.ok();
        assert_eq!((counts(&report), &report["skipped"]), (vec![(2500, 2500); 2], &json!([])));
        let page = ada.chat(&text(&report["conversations"][1]["id"])).page("after=900&limit=1000").await;
        assert!(page.items.iter().all(|message| message.content == (message.position * 2 - 1).to_string()));
        assert_eq!(counts(&ada.import(file).await.ok()), [(2500, 0); 2]);
    }

    async fn a_large_import_shows_progress_while_another_chat_goes_on(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await.create().await);
        let mut events = Events::open(ada.request(reqwest::Method::GET, "/events")).await;
        events.through(|event| *event == Event::Ready {}).await;
        let file = json!(Vec::from_iter((0..500).map(|title| chatgpt(&title.to_string(), &["text"; 40])))).to_string();
        let meanwhile = async {
            let first = events.through(|event| matches!(event, Event::Import(_))).await.pop();
            assert!(matches!(first, Some(Event::Import(progress)) if progress.done < progress.total));
            bo.say("meanwhile").await;
            ada.get("/conversations?limit=1000").await.ok()["items"].as_array().unwrap().len()
        };
        let (report, stored_then) = tokio::join!(ada.import(file), meanwhile);
        assert!(stored_then < 500, "the post waited for the import to end");
        assert_eq!(counts(&report.ok()), [(40, 40); 500]);
    }

    async fn a_broken_file_stores_nothing_and_a_broken_conversation_stops_no_other(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        ada.import(format!("[{},\n,]", chatgpt("Good", &["a"]))).await.refused(422, "line 2");
        ada.import("").await.refused(422, "empty");
        assert_eq!(ada.get("/conversations").await.ok()["items"], json!([]));
        let file = json!([chatgpt("One", &["a"]), {"title": "Bad", "mapping": 5}, chatgpt("Three", &["b"])]);
        let report = ada.import(file.to_string()).await.ok();
        assert_eq!((counts(&report).len(), &report["skipped"][0]["title"]), (2, &json!("Bad")));
        assert!(!text(&report["skipped"][0]["reason"]).is_empty());
    }
}
