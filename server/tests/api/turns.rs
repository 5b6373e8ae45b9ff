use cothread_app::wire::Status::{Dispatching, Failed, Pending, Sent, Stopped};
use cothread_app::wire::{Event, Status, Trouble};
use serde_json::json;

use crate::support::server::Server;

fn said(lines: &[(&str, Status)]) -> Vec<(String, Status)> {
    lines.iter().map(|(text, status)| (text.to_string(), *status)).collect()
}

on_both_stores! {
    async fn questions_sent_together_are_answered_one_at_a_time_in_one_line(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await.create().await;
        let bo = ada.invite(&server.user("Bo").await).await;
        let (hers, his) = tokio::join!(ada.ask("hers"), bo.ask("his"));
        let (first, second) = if hers < his { ("Ada: hers", "Bo: his") } else { ("Bo: his", "Ada: hers") };
        let call = server.model.next().await;
        assert_eq!(call.history(), [first], "the question queued behind is left out");
        assert_eq!((bo.message(hers.min(his)).await.status, bo.message(hers.max(his)).await.status), (Dispatching, Pending));
        call.finish("one");
        let call = server.model.next().await;
        assert_eq!(call.history(), [first, "one", second]);
        assert_eq!((&call.request["stream"], &call.request["temperature"]), (&json!(true), &json!(0.3)));
        call.finish("two");
        assert_eq!(ada.settled().await.len(), 4);
        assert_eq!(ada.message(4).await.reply_to, Some(hers.max(his)));
    }

    async fn a_stop_keeps_the_text_and_hangs_up_on_the_model(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let mut watcher = chat.watch().await;
        chat.act("/stop").await.ok();
        chat.ask("one").await;
        let mut call = server.model.next().await;
        call.say("Half");
        watcher.until_text(2, "Half").await;
        chat.act("/stop").await.ok();
        chat.ask("two").await;
        call.say(" too late");
        call.abandoned().await;
        let call = server.model.next().await;
        assert_eq!(call.history(), ["Ada: one", "Half", "Ada: two"]);
        chat.act("/stop?reply=2").await.ok();
        call.finish("Whole");
        assert_eq!(chat.settled().await, said(&[("one", Sent), ("Half", Stopped), ("two", Sent), ("Whole", Sent)]));
    }

    async fn a_question_sent_as_a_turn_ends_runs_once_however_that_turn_ends(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.ask("question 0").await;
        for round in 1..=12 {
            let call = server.model.next().await;
            assert!(call.history().last().unwrap().ends_with(&format!("question {}", round - 1)));
            let end = async {
                match round % 3 {
                    0 => call.finish("answer"),
                    1 => call.refuse(400, json!({"message": "no"})),
                    _ => drop((chat.act("/stop").await.ok(), call)),
                }
            };
            let next = format!("question {round}");
            tokio::join!(chat.ask(&next), end);
        }
        server.model.next().await.finish("last");
        assert_eq!(chat.settled().await.len(), 26);
    }

    async fn a_passing_error_is_retried_in_place_and_holds_the_queue(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let mut watcher = chat.watch().await;
        chat.ask("one").await;
        let mut cut_off = server.model.next().await;
        chat.ask("two").await;
        cut_off.say("Broken sta");
        watcher.until_text(2, "Broken sta").await;
        drop(cut_off);
        server.model.next().await.refuse(429, json!({"message": "slow down"}));
        let mut call = server.model.next().await;
        assert_eq!(call.history(), ["Ada: one"]);
        call.say("Fresh");
        watcher.until_text(2, "Fresh").await;
        call.finish("");
        server.model.next().await.finish("Next");
        assert_eq!(chat.settled().await, said(&[("one", Sent), ("Fresh", Sent), ("two", Sent), ("Next", Sent)]));
        assert_eq!((chat.message(2).await.attempt, chat.message(1).await.last_error), (3, None));
    }

    async fn a_turn_fails_after_five_attempts_or_one_lasting_error_and_can_be_retried(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.ask("one").await;
        for _ in 0..5 {
            server.model.next().await.refuse(503, json!({"message": "overloaded"}));
        }
        assert_eq!(chat.settled().await, said(&[("one", Failed), ("", Failed)]));
        assert!(chat.message(1).await.last_error.unwrap().contains("overloaded"));
        chat.act("/messages/1/retry").await.ok();
        chat.act("/messages/1/retry").await.refused(409, "already");
        server.model.next().await.refuse(429, json!({"message": "no credit", "code": "insufficient_quota"}));
        assert_eq!(chat.settled().await[0].1, Failed);
        chat.act("/messages/2/retry").await.ok();
        server.model.next().await.finish("At last");
        assert_eq!(chat.settled().await, said(&[("one", Sent), ("At last", Sent)]));
        let replay = chat.events("after=0&once=true").await.rest().await;
        assert_eq!(replay.iter().filter(|event| matches!(event, Event::Done(_))).count(), 1);
    }

    async fn an_empty_reply_fails_and_is_left_out_of_later_requests(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        for (question, answer) in [("one", "First"), ("two", "")] {
            chat.ask(question).await;
            let mut call = server.model.next().await;
            call.think("Hmm");
            call.finish(answer);
            chat.settled().await;
        }
        let empty = chat.message(4).await;
        assert_eq!((empty.status, empty.trouble, empty.reasoning.as_str()), (Failed, Some(Trouble::Empty), "Hmm"));
        chat.ask("three").await;
        assert_eq!(server.model.next().await.history(), ["Ada: one", "First", "Ada: two", "Ada: three"]);
    }

    async fn queued_questions_can_be_cancelled_edited_deleted_and_moved(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await.create().await;
        let bo = ada.invite(&server.user("Bo").await).await;
        ada.ask("running").await;
        let running = server.model.next().await;
        let [cancelled, deleted, edited, moved] = [ada.ask("a").await, bo.ask("b").await, bo.ask("c").await, bo.ask("d").await];
        ada.act("/messages/1/cancel").await.refused(409, "not waiting");
        bo.act(&format!("/messages/{cancelled}/cancel")).await.refused(403, "who asked");
        bo.act(&format!("/messages/{moved}/front")).await.refused(403, "owner");
        ada.act(&format!("/messages/{cancelled}/cancel")).await.ok();
        bo.delete(&format!("/messages/{deleted}")).await.ok();
        bo.edit(edited, "c, reworded").await.ok();
        ada.act(&format!("/messages/{moved}/front")).await.ok();
        assert_eq!(bo.watch().await.transcript.queue(), [moved, edited]);
        running.finish("done");
        for question in ["Bo: d", "Bo: c, reworded"] {
            let call = server.model.next().await;
            assert_eq!(call.history(), ["Ada: running", "done", question]);
            call.finish("answer");
        }
        assert_eq!(ada.settled().await.len(), 8);
        assert_eq!(ada.message(cancelled).await.trouble, Some(Trouble::Cancelled));
    }

    async fn only_the_chosen_reply_goes_into_later_context(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let probe = async || {
            let position = chat.ask("probe").await;
            let call = server.model.next().await;
            let seen = call.history()[1].to_owned();
            chat.delete(&format!("/messages/{position}")).await.ok();
            seen
        };
        chat.ask("colour?").await;
        server.model.next().await.finish("red");
        chat.settled().await;
        chat.say("later").await;
        chat.act("/messages/2/retry").await.ok();
        let call = server.model.next().await;
        assert_eq!(call.history(), ["Ada: colour?"], "a context ends at its own question");
        call.finish("blue");
        chat.settled().await;
        assert_eq!(probe().await, "blue");
        chat.act("/messages/2/choose").await.ok();
        assert_eq!(probe().await, "red");
        chat.act("/messages/3/choose").await.refused(409, "reply");

        chat.act("/messages/1/retry").await.ok();
        server.model.next().await.refuse(401, json!({"message": "bad key"}));
        chat.settled().await;
        assert_eq!(probe().await, "blue", "a failed attempt leaves an earlier reply in use");
        chat.delete("/messages/4").await.ok();
        assert_eq!(probe().await, "red");
    }

    async fn deleting_a_streaming_reply_or_its_conversation_ends_the_turn(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let mut watcher = chat.watch().await;
        for (reply, target) in [(2, "/messages/2"), (4, "")] {
            chat.ask("question").await;
            let mut call = server.model.next().await;
            call.say("secret");
            watcher.until_text(reply, "secret").await;
            chat.delete(target).await.ok();
            call.abandoned().await;
            if reply == 2 {
                assert_eq!(chat.settled().await, said(&[("question", Sent), ("", Stopped)]));
            }
        }
    }
}
