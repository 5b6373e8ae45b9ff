//! Filters, exact matches, the texts other than messages, and related conversations.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use yrs::{Doc, Text, Transact};

use crate::support::client::{Chat, Client, text};
use crate::support::server::Server;
use crate::support::sharing::each;

const DEFAULT_MODEL: [(&str, &str); 1] = [("COTHREAD_EMBEDDING_MODEL", "")];

/// Each hit's kind and snippet, sorted.
async fn found(client: &Client, parameters: &[(&str, &str)]) -> Vec<String> {
    let answer = client.search(parameters).await.ok();
    let describe = |hit: &Value| format!("{}: {}", text(&hit["kind"]), text(&hit["snippet"]));
    let mut found: Vec<_> = answer["items"].as_array().unwrap().iter().map(describe).collect();
    found.sort();
    found
}

async fn replace_notes(chat: &Chat, copy: &Doc, content: &str) {
    let (notes, mut edit) = (copy.get_or_insert_text("text"), copy.transact_mut());
    let length = notes.len(&edit);
    notes.remove_range(&mut edit, 0, length);
    notes.push(&mut edit, content);
    chat.post("/texts/notes/updates", json!({"update": BASE64_STANDARD.encode(edit.encode_update_v1())})).await.ok();
}

on_both_stores! {
    async fn filters_apply_before_the_best_hits_are_taken(store) {
        let server = Server::start_with(store, &DEFAULT_MODEL).await;
        let ada = server.user("Ada").await;
        ada.import_texts("Crowd", ["walrus"; 250]).await;
        let line = |title, author, time, text| format!("{}\n", json!({"conversation": title, "author": author, "time": time, "text": text}));
        let file = line("Old", "Bo Lindqvist", "2021-03-05T23:00:00Z", "We saw a walrus and some seals")
            + &line("Shelved", "张三", "2022-01-01T00:00:00Z", "A walrus slept near the harbour")
            + &line("Summed up", "Author", "2022-06-01T00:00:00Z", "In short, the walrus has left the beach");
        let made = each(&json!({"items": ada.import(file).await.ok()["conversations"]}), "id");
        ada.chat(&text(&made[1])).patch("", json!({"archived": true, "tags": ["Sea"]})).await.ok();
        server.execute("UPDATE messages SET author_type = 'system' WHERE content LIKE 'In short%'").await;
        server.execute("UPDATE conversations SET logged_seq = 0 WHERE title = 'Summed up'").await;
        ada.indexed().await;

        let (old, shelved) = ("human: We saw a walrus and some seals", "human: A walrus slept near the harbour");
        for mode in ["keyword", "semantic", "hybrid"] {
            for (filters, wanted) in [
                (&[("author", "lindqvist")][..], &[old][..]), (&[("author", "张三")], &[shelved]), (&[("author", "Lind")], &[]),
                (&[("until", "2021-03-05")], &[old]), (&[("since", "2021-03-06"), ("until", "2022-01-01T08:00:01+08:00")], &[shelved]),
                (&[("archived", "true")], &[shelved]), (&[("tag", "sea")], &[shelved]), (&[("tag", "sea"), ("archived", "false")], &[]),
                (&[("kind", "summary, notes")], &["summary: In short, the walrus has left the beach"]),
            ] {
                let parameters = [&[("q", "walrus"), ("mode", mode), ("limit", "1")], filters].concat();
                assert_eq!(found(&ada, &parameters).await, wanted, "{mode} {filters:?}");
            }
            assert_eq!(found(&ada, &[("q", "walrus"), ("mode", mode), ("kind", "agent"), ("limit", "1")]).await, ["agent: walrus"]);
        }
        for (name, value) in [("kind", "robot"), ("since", "yesterday"), ("until", "2021-02-30"), ("archived", "maybe")] {
            ada.search(&[("q", "walrus"), (name, value)]).await.refused(422, name);
        }
        ada.search(&[("q", "walrus"), ("since", "2022-01-02"), ("until", "2022-01-01")]).await.refused(422, "before");
    }

    async fn phrases_and_codes_match_exactly_even_by_meaning(store) {
        let server = Server::start_with(store, &DEFAULT_MODEL).await;
        let ada = server.user("Ada").await;
        let filler = "The pool of workers keeps each connection open. ".repeat(60);
        let long = format!("{filler}Then the connection pool ran dry. {filler}");
        ada.import_texts("Log", ["failed with ERR_CONN_42", "failed with ERR_CONN_43", "ERR_CONN_421", "connection pools", &long]).await;
        ada.indexed().await;
        assert_eq!(found(&ada, &[("q", "ERR_CONN_42")]).await, ["human: failed with ERR_CONN_42"]);
        assert!(found(&ada, &[("q", "ERR_CONN_44")]).await.is_empty());
        assert_eq!(ada.search(&[("q", "what failed with ERR_CONN_421")]).await.ok()["items"][0]["position"], 3);
        let quoted = found(&ada, &[("q", "\"connection pool\"")]).await;
        assert!(quoted.len() == 1 && quoted[0].contains("the connection pool ran dry"), "{quoted:?}");
    }

    async fn titles_annotations_and_notes_are_found_by_collaborators_while_they_last(store) {
        let server = Server::start(store).await;
        let (ada, bo, eve) = (server.user("Ada").await, server.user("Bo").await, server.user("Eve").await);
        let chat = ada.chat(&text(&ada.post("/conversations", json!({"title": "Heron census"})).await.ok()["id"]));
        ada.indexed().await;
        assert_eq!(found(&ada, &[("q", "heron")]).await, ["title: Heron census"]);
        chat.say("first").await;
        chat.say("second").await;
        chat.add(&bo).await;
        chat.excerpt(json!({})).await.join(&eve).await;
        let (annotation, notes) = (chat.annotate(2, json!({"content": "an otter came by"})).await, Doc::new());
        replace_notes(&chat, &notes, "count the otters").await;
        ada.indexed().await;
        assert_eq!(found(&bo, &[("q", "otter")]).await, ["annotation: an otter came by", "notes: count the otters"]);
        let hit = &bo.search(&[("q", "otter"), ("kind", "annotation")]).await.ok()["items"][0];
        assert_eq!(hit["url"], format!("{}/c/{}/m/2?annotation={annotation}", server.url, chat.id));
        assert!(found(&eve, &[("q", "heron otter")]).await.is_empty());

        chat.patch("", json!({"title": "Egret census"})).await.ok();
        chat.patch(&format!("/annotations/{annotation}"), json!({"content": "an egret came by"})).await.ok();
        replace_notes(&chat, &notes, "count the egrets").await;
        ada.indexed().await;
        assert!(found(&bo, &[("q", "heron otter")]).await.is_empty());
        for kind in ["title", "annotation", "notes"] {
            assert_eq!(found(&bo, &[("q", "egret"), ("kind", kind)]).await.len(), 1, "{kind}");
        }
        chat.delete(&format!("/annotations/{annotation}")).await.ok();
        replace_notes(&chat, &notes, "").await;
        assert!(found(&bo, &[("q", "egret"), ("kind", "annotation,notes")]).await.is_empty(), "even before the index knows");
        chat.purge().await;
        ada.indexed().await;
        assert!(found(&ada, &[("q", "egret")]).await.is_empty());
    }

    async fn related_conversations_are_those_alike_that_the_reader_may_read(store) {
        for settings in [&DEFAULT_MODEL[..], &[]] {
            let server = Server::start_with(store, settings).await;
            let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
            let slow = ["The orders query on our Postgres database is slow", "Add an index to the orders table"];
            let open = ada.import_texts("Slow query", slow).await;
            let private = ada.import_texts("Again a slow query", ["Which index would speed up this SQL query on the database?"]).await;
            ada.import_texts("Lunch", ["Shall we have noodles or pizza today?"]).await;
            let shared = open.add(&bo).await;
            ada.indexed().await;
            assert_eq!(each(&open.get("/related").await.ok(), "conversation_id"), [json!(private.id)], "{settings:?}");
            assert_eq!(shared.get("/related").await.ok()["items"], json!([]));
            open.get("/related?limit=0").await.refused(422, "limit");
        }
    }
}
