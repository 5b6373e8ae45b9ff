//! Annotations, marks, and the filters on them.

use cothread_app::wire::{Event, Mark};
use serde_json::json;

use crate::support::client::text;
use crate::support::server::Server;
use crate::support::sharing::each;

on_both_stores! {
    async fn a_thread_is_live_and_only_its_authors_edit_it(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await.import_texts("Plans", ["one", "Run the **backfill** first"]).await;
        let bo = ada.add(&server.user("Bo").await).await;
        let mut events = ada.listen().await;
        let head = bo.annotate(2, json!({"content": "Why?", "quote": "the backfill"})).await;
        events
            .through(|event| matches!(event, Event::Annotation(new) if new.id == head && new.author.name == "Bo"))
            .await;
        let reply = ada.annotate(2, json!({"content": "Gaps", "reply_to": head})).await;
        let last = bo.annotate(2, json!({"content": "I see", "reply_to": reply})).await;
        let at = |id: &str| format!("/annotations/{id}");
        ada.patch(&at(&head), json!({"content": "Mine"})).await.refused(403, "author");
        bo.delete(&at(&reply)).await.refused(403, "author");
        assert!(bo.patch(&at(&head), json!({"content": "Why first?"})).await.ok()["edited_at"].is_string());
        bo.patch(&at(&reply), json!({"resolved": true})).await.ok();
        events.through(|event| matches!(event, Event::Annotation(it) if it.id == head && it.resolved)).await;
        let list = async |field| each(&ada.get("/annotations").await.ok(), field);
        assert_eq!(list("content").await, ["Why first?", "Gaps", "I see"]);
        assert_eq!(list("reply_to").await, [json!(null), json!(head), json!(head)]);
        let first = ada.get("/annotations?limit=2").await.ok();
        assert_eq!(
            each(&ada.get(&format!("/annotations?after={}", text(&first["next"]))).await.ok(), "id"),
            [last.as_str()]
        );

        ada.delete(&at(&head)).await.ok();
        ada.delete(&at(&reply)).await.ok();
        assert_eq!(list("content").await, ["", "I see"]);
        bo.patch(&at(&head), json!({"content": "Back"})).await.refused(409, "deleted");
        bo.delete(&at(&last)).await.ok();
        assert!(list("content").await.is_empty());
    }

    async fn bad_annotations_are_named_and_a_resend_is_stored_once(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", ["one", "two"]).await;
        let (path, new) = ("/messages/1/annotations", json!({"content": "Why?", "quote": "one", "client_id": "a"}));
        let (first, second) = tokio::join!(chat.post(path, new.clone()), chat.post(path, new.clone()));
        assert_eq!((first.status + second.status, &first.body), (401, &second.body));
        let elsewhere = chat.annotate(2, json!({"content": "Here"})).await;
        chat.post(path, json!({"content": " "})).await.refused(422, "empty");
        chat.post(path, json!({"content": "x".repeat(20_001)})).await.refused(422, "limit");
        chat.post(path, json!({"content": "x", "quote": "two"})).await.refused(422, "not in message 1");
        chat.post(path, json!({"content": "x", "reply_to": elsewhere})).await.refused(422, "reply_to");
        assert_eq!(chat.post("/messages/3/annotations", json!({"content": "x"})).await.status, 404);
        chat.delete("/messages/1").await.ok();
        chat.post(path, json!({"content": "x"})).await.refused(409, "deleted");
        assert_eq!(chat.post(path, new).await.status, 200);
        assert_eq!(each(&chat.get("/annotations").await.ok(), "content"), ["Why?", "Here"]);
    }

    async fn annotations_never_reach_the_model(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", ["one", "two"]).await;
        chat.annotate(2, json!({"content": "walrus", "quote": "two"})).await;
        chat.ask("three").await;
        let call = server.model.next().await;
        assert_eq!(call.history(), ["Author: one", "two", "Ada: three"]);
        assert!(!call.request.to_string().contains("walrus"));
    }

    async fn a_filter_pages_through_open_annotations_or_one_mark(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", (1..=8).map(|line| line.to_string())).await;
        let mut threads = Vec::new();
        for position in [1, 3, 3, 5, 7, 8] {
            threads.push(format!("/annotations/{}", chat.annotate(position, json!({"content": "Why?"})).await));
        }
        for thread in [&threads[1], &threads[3]] {
            chat.patch(thread, json!({"resolved": true})).await.ok();
        }
        chat.delete(&threads[5]).await.ok();
        let positions = async |query| each(&chat.get(&format!("/messages?{query}")).await.ok(), "position");
        assert_eq!(positions("only=open").await, [1, 3, 7]);
        assert_eq!(positions("only=open&before=7&limit=1").await, [3]);
        chat.patch(&threads[3], json!({"resolved": false})).await.ok();
        assert_eq!(positions("only=open&after=3").await, [5, 7]);
        let beside = chat.page("only=open&limit=2&annotations=true").await.annotations;
        assert_eq!(beside.iter().map(|annotation| annotation.position).collect::<Vec<_>>(), [5, 7]);

        let mut watcher = chat.watch().await;
        for (position, mark) in
            [(2, Some("wrong")), (4, Some("wrong")), (6, Some("wrong")), (4, None), (6, Some("decision"))]
        {
            chat.mark(position, mark).await.ok();
        }
        watcher.until(|transcript| transcript.get(6).unwrap().mark == Some(Mark::Decision)).await;
        assert_eq!(positions("only=wrong").await, [2]);
        assert_eq!(chat.message(6).await.marked_by.unwrap(), "Ada");
        chat.delete("/messages/6").await.ok();
        chat.mark(6, Some("verified")).await.refused(409, "deleted");
        assert!(positions("only=decision").await.is_empty());
    }
}
