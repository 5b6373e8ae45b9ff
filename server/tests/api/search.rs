use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::client::{Client, text, until};
use crate::support::server::Server;

const DEFAULT_MODEL: [(&str, &str); 1] = [("COTHREAD_EMBEDDING_MODEL", "")];

async fn hits(client: &Client, mode: &str, query: &str) -> Vec<Value> {
    client.search(&[("q", query), ("mode", mode)]).await.ok()["items"].as_array().unwrap().clone()
}

fn marked(hit: &Value) -> Vec<String> {
    let ranges: Vec<[usize; 2]> = serde_json::from_value(hit["highlights"].clone()).unwrap();
    ranges.into_iter().map(|[start, end]| text(&hit["snippet"])[start..end].to_owned()).collect()
}

on_both_stores! {
    async fn words_are_found_and_marked_however_they_are_written(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let texts = ["明天先补数再跑ETL任务", "Отчёт готов", "the cafe\u{301} is shut", "ＡＰＩ docs", "failed with ERR_CONN_42"];
        let chat = ada.import_texts("Words", texts).await;
        ada.indexed().await;
        for (query, position, marks) in [
            ("补数", 1, &["补数"][..]), ("补", 1, &["补"]), ("补数 任务", 1, &["补数", "任务"]), ("ETL", 1, &["ETL"]), ("отчёт", 2, &["Отчёт"]),
            ("caf\u{e9}", 3, &["cafe\u{301}"]), ("api", 4, &["ＡＰＩ"]), ("ERR_CONN_42", 5, &["ERR_CONN_42"]),
        ] {
            let found = hits(&ada, "hybrid", query).await;
            assert_eq!((found.len(), &found[0]["position"]), (1, &json!(position)), "{query}");
            assert_eq!(marked(&found[0]), marks, "{query}");
            assert_eq!(found[0]["url"], format!("{}/c/{}/m/{position}", server.url, chat.id));
        }
        assert!(hits(&ada, "hybrid", "title:\"(* OR").await.is_empty());
        ada.search(&[("q", "x"), ("mode", "fuzzy")]).await.refused(400, "mode");
        ada.search(&[("q", &"x".repeat(2001))]).await.refused(422, "2000");
    }

    async fn nul_breaks_nothing_anywhere(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let chat = ada.chat(&text(&ada.post("/conversations", json!({"title": "odd\0title"})).await.ok()["id"]));
        chat.post("/messages", json!({"client_id": "a\0b", "content": "alpha\0beta"})).await.ok();
        server.model.next().await.finish("gamma\0delta");
        assert_eq!(chat.settled().await[1].0, "gamma\u{fffd}delta");
        ada.import_texts("in\0a file", ["epsilon\0zeta"]).await;
        ada.indexed().await;
        for query in ["beta", "delta", "zeta", "alpha\0beta"] {
            assert_eq!(hits(&ada, "keyword", query).await.len(), 1, "{query}");
        }
    }

    async fn meaning_finds_other_words_within_what_the_caller_may_read(store) {
        let mut server = Server::start_with(store, &DEFAULT_MODEL).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let private = ada.import_texts("Private", (0..200).map(|number| format!("walrus {number}"))).await;
        let mut chats = Vec::new();
        for text in ["I once saw a walrus on the ice", "补数跑批异常", "今天中午吃什么", "The printer is out of paper"] {
            chats.push(bo.import_texts(text, [text]).await);
        }
        bo.indexed().await;
        for mode in ["keyword", "semantic", "hybrid"] {
            let found = hits(&bo, mode, "walrus").await;
            assert_eq!(found[0]["conversation_id"], chats[0].id, "{mode}");
            assert!(found.iter().all(|hit| hit["conversation_id"] != private.id));
        }
        bo.search(&[("q", "walrus"), ("conversation", &private.id)]).await.refused(404, "no access");
        let narrowed = bo.search(&[("q", "walrus"), ("conversation", &chats[3].id), ("mode", "keyword")]).await.ok();
        assert_eq!(narrowed["items"], json!([]));

        server.stop(Signal::KILL).await;
        server.run().await;
        assert_eq!(bo.get("/status").await.ok(), json!({"index_pending": 0, "meaning": {"state": "idle"}}));
        until(async || bo.search(&[("q", "warm up")]).await.ok()["meaning"]["state"] == "ready").await;
        assert_eq!(hits(&bo, "hybrid", "数据回填失败").await[0]["snippet"], "补数跑批异常");
        assert_eq!(hits(&bo, "hybrid", "what shall we have for lunch").await[0]["snippet"], "今天中午吃什么");
    }

    async fn a_long_name_does_not_drown_a_short_message(store) {
        let server = Server::start_with(store, &DEFAULT_MODEL).await;
        let ada = server.user("release-bot-2026-staging-eu-west").await;
        ada.create().await.say("补数跑批异常").await;
        ada.import_texts("Code", ["for (int i = 0; i < n; i++) { if (rows[i] == null) return null; }"]).await;
        ada.indexed().await;
        assert_eq!(hits(&ada, "hybrid", "数据回填失败").await[0]["snippet"], "补数跑批异常");
    }

    async fn an_edit_or_a_deletion_reaches_words_and_vectors(store) {
        let server = Server::start_with(store, &DEFAULT_MODEL).await;
        let ada = server.user("Ada").await;
        let chat = ada.create().await;
        chat.say("My dog loves long walks").await;
        ada.indexed().await;
        assert_eq!(hits(&ada, "semantic", "a puppy going for a stroll").await.len(), 1);
        chat.edit(1, "Invoices are due on Friday").await.ok();
        ada.indexed().await;
        assert!(hits(&ada, "hybrid", "dog").await.is_empty());
        assert_eq!(hits(&ada, "semantic", "when must the bills be paid").await.len(), 1);
        chat.delete("/messages/1").await.ok();
        assert!(hits(&ada, "hybrid", "invoices").await.is_empty(), "even before the index knows");
        ada.indexed().await;
    }

    async fn without_its_model_search_goes_by_word_and_says_why(store) {
        let server = Server::start_with(store, &[("COTHREAD_EMBEDDING_MODEL", "./no-such-folder")]).await;
        let ada = server.user("Ada").await;
        ada.create().await.say("the walrus").await;
        until(async || hits(&ada, "hybrid", "walrus").await.len() == 1).await;
        let status = ada.get("/status").await.ok();
        assert_eq!((&status["index_pending"], &status["meaning"]["state"]), (&json!(1), &json!("unavailable")));
        ada.search(&[("q", "walrus"), ("mode", "semantic")]).await.refused(503, "no-such-folder");
    }
}
