//! Archiving by hand and by the clock.

use cothread_app::wire::SummaryState;
use rustix::process::Signal;
use serde_json::json;

use crate::support::client::{Chat, Client, until};
use crate::support::clock::{Clock, DAY, HOUR};
use crate::support::documents::BACKFILL;
use crate::support::server::Server;

async fn spoken(owner: &Client, words: &str) -> Chat {
    let chat = owner.create().await;
    chat.say(words).await;
    chat
}

async fn until_archived(chat: &Chat) {
    until(async || chat.is_archived().await).await;
}

on_both_stores! {
    async fn idle_conversations_are_summed_up_and_archived_unless_pinned_or_active(store) {
        let (server, mut clock) = Clock::start(store, &[]).await;
        server.model.summarise(|_| Some("- The walrus plan stands. #1".into()));
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let (pinned, active, left) = (spoken(&ada, "Pinned").await, spoken(&ada, "Active").await, spoken(&ada, "Left").await);
        for chat in [&pinned, &left] {
            chat.add(&bo).await.patch("/bookmark", json!({"pinned": true})).await.ok();
        }
        left.delete(&format!("/members/{}", bo.id().await)).await.ok();
        // The job takes the oldest first, so once this one is archived it has looked at the others.
        let (empty, idle) = (ada.create().await, spoken(&ada, "We keep to the walrus plan.").await);

        clock.advance(DAY * 20);
        active.say("Still here").await;
        clock.advance(DAY * 10 + HOUR);
        until_archived(&idle).await;
        assert!(left.is_archived().await && empty.is_archived().await);
        assert!(!pinned.is_archived().await && !active.is_archived().await);
        let document = idle.summed_up().await;
        assert!(document.content.contains("The walrus plan stands. [#1]"), "{}", document.content);
        assert_eq!(empty.try_document().await.status, 404);
        ada.indexed().await;
        assert_eq!(ada.search(&[("q", "walrus")]).await.ok()["items"][0]["conversation_id"], idle.id);

        idle.say("Back again").await;
        left.patch("", json!({"archived": false})).await.ok();
        assert!(!idle.is_archived().await && idle.document().await.source.unwrap().outdated);
        clock.advance(DAY * 21);
        until_archived(&active).await;
        assert!(!idle.is_archived().await && !left.is_archived().await);
        clock.advance(DAY * 10);
        until_archived(&idle).await;
        until_archived(&left).await;
        assert!(!pinned.is_archived().await && !idle.document().await.source.unwrap().outdated);
    }

    async fn an_admin_sets_the_period_or_turns_it_off(store) {
        let (server, mut clock) = Clock::start(store, &[]).await;
        let admin = server.admin().await;
        let set = async |days| admin.put("/archive-settings", json!({"idle_days": days})).await;
        assert_eq!(admin.get("/archive-settings").await.ok(), json!({"idle_days": 30}));
        set(Some(0)).await.refused(422, "from 1 to 3650");
        set(None).await.ok();
        let (old, restored) = (spoken(&admin, "Old").await, spoken(&admin, "Restored").await);
        clock.advance(DAY * 400);
        // This takes a round of the background jobs.
        admin.post("/document-builds", json!({})).await.ok();
        admin.built().await;
        assert!(!old.is_archived().await);

        restored.delete("").await.ok();
        admin.post(&format!("/trash/{}/restore", restored.id), json!({})).await.ok();
        set(Some(7)).await.ok();
        until_archived(&old).await;
        assert!(!restored.is_archived().await);
    }

    async fn old_history_stays_in_sight_and_then_costs_no_model_call(store) {
        let (server, mut clock) = Clock::start(store, &[]).await;
        let ada = server.user("Ada").await;
        let line = |at: usize| {
            let (title, role) = (format!("Old {}", at / 2), ["user", "assistant"][at % 2]);
            json!({"conversation": title, "author": "A", "text": BACKFILL[at % 2], "role": role, "time": "2020-01-01T00:00:00Z"})
        };
        ada.import((0..240).map(|at| format!("{}\n", line(at))).collect::<String>()).await.ok();
        let shelved = ada.import_texts("Shelved", BACKFILL).await;
        shelved.patch("", json!({"archived": true})).await.ok();
        server.model.next_summary().await.finish("- By hand. #1");
        let bo = server.user("Bo").await;
        let copy = bo.import_one(shelved.export("json").await).await;
        bo.built().await;
        assert_eq!(copy.document().await.source.unwrap().summary, SummaryState::Extract);
        assert_eq!(ada.titles("limit=1000").await.len(), 120);

        let live = spoken(&ada, "The only live one").await;
        clock.advance(DAY * 31);
        // Summaries are written in order, so any for the history would come first.
        assert!(server.model.next_summary().await.holds("The only live one"));
        assert!(live.is_archived().await && ada.titles("").await.is_empty());
        assert_eq!(ada.library("limit=1000").await.len(), 122);
    }

    async fn a_summary_that_was_cut_off_by_a_crash_is_written_afterwards(store) {
        let (mut server, mut clock) = Clock::start(store, &[]).await;
        let chat = server.user("Ada").await.import_texts("Backfill", BACKFILL).await;
        chat.archive().await;
        let _lost = server.model.next_summary().await;
        server.stop(Signal::KILL).await;
        server.run().await;
        clock.advance(HOUR);
        server.model.next_summary().await.finish("- Written at last. #2");
        assert!(chat.summed_up().await.content.contains("Written at last."));
    }

    async fn when_the_model_fails_the_extract_stays(store) {
        let server = Server::start(store).await;
        server.model.summarise(|_| None);
        let chat = server.user("Ada").await.import_texts("Backfill", BACKFILL).await;
        chat.archive().await;
        let (first, last) = (chat.document().await, chat.summed_up().await);
        assert_eq!((last.source.unwrap().summary, last.content), (SummaryState::Extract, first.content));
    }
}
