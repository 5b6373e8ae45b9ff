//! A call to an outside system waits for its asker.

use cothread_app::wire::ToolState::{Done, Failed, Unanswered};
use cothread_app::wire::{Message, RequestKind, Status, Verdict};
use rustix::process::Signal;
use serde_json::json;

use crate::support::agents::states;
use crate::support::client::{Chat, until};
use crate::support::model::Model;
use crate::support::server::{Server, Store};
use crate::support::service::Service;
use crate::support::sharing::each;

const ADDED: &str = r#"add {"text":"Milk"}"#;

/// With a connection for everyone, whose tool `list` only reads and whose tool `add` writes.
async fn connected(store: Store) -> (Server, Service) {
    let (server, notes) = (Server::start(store).await, Service::start(&["add", "list"]).await);
    let admin = server.admin().await;
    let connection = admin.make("/connections", notes.as_mcp()).await;
    admin.patch(&format!("/connections/{connection}"), json!({"read_only": ["list"]})).await.ok();
    (server, notes)
}

async fn ask_to(chat: &Chat, model: &Model, tool: &str) {
    let mut call = chat.begin(model, "See to my notes").await;
    let tool = call.tool(&format!("notes_{tool}"));
    call.say("At once.");
    call.use_tools(&[(&tool, json!({"text": "Milk"}))]);
}

fn verdict(reply: &Message) -> Option<Verdict> {
    reply.tools[0].request.as_ref().unwrap().verdict
}

on_both_stores! {
    async fn a_write_runs_once_when_its_asker_approves_and_never_when_they_decline(store) {
        let (server, notes) = connected(store).await;
        let (owner, model) = (server.user("Ada").await.create().await, &server.model);
        let bo = owner.add(&server.user("Bo").await).await;
        ask_to(&bo, model, "add").await;
        let request = owner.request(2, 0).await;
        assert_eq!((request.kind, &*request.asker, &*request.connection, &*request.action), (RequestKind::Write, "Bo", "Notes", "add"));
        assert_eq!((request.seen_by, bo.tool_call(2, 0).await.input), (vec!["Ada".to_owned()], r#"{"text":"Milk"}"#.into()));
        assert_eq!((owner.decide(2, 0, true).await.status, owner.decide(2, 0, false).await.status), (403, 403));
        assert_eq!((notes.done(), each(&bo.client.get("/inbox").await.ok(), "kind").remove(0)), (vec![], json!("request")));
        let (one, other) = tokio::join!(bo.decide(2, 0, true), bo.decide(2, 0, true));
        assert_eq!((one.status.min(other.status), one.status.max(other.status)), (204, 409));
        let call = model.next().await;
        assert!(call.result().contains(ADDED), "{}", call.result());
        let reply = bo.conclude(call).await;
        assert_eq!((reply.status, states(&reply), verdict(&reply)), (Status::Sent, vec![Done], Some(Verdict::Granted)));

        ask_to(&bo, model, "add").await;
        bo.request(4, 0).await;
        bo.decide(4, 0, false).await.ok();
        let reply = bo.conclude(model.next().await).await;
        assert_eq!((reply.status, states(&reply), verdict(&reply)), (Status::Sent, vec![Failed], Some(Verdict::Declined)));
        assert_eq!(notes.done(), [ADDED]);
    }

    async fn a_wait_lets_other_turns_go_ahead_and_survives_a_restart(store) {
        let (mut server, notes) = connected(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, server.model.clone());
        ask_to(&chat, &model, "add").await;
        let request = chat.request(2, 0).await;
        chat.begin(&model, "Meanwhile").await.finish("Answered");
        until(async || chat.message(4).await.status == Status::Sent).await;
        let fork = chat.fork(4).await;
        assert_eq!((states(&fork.message(2).await), fork.decide(2, 0, true).await.status), (vec![Unanswered], 409));
        server.stop(Signal::KILL).await;
        server.run().await;
        assert_eq!((chat.request(2, 0).await, chat.message(2).await.status), (request, Status::Streaming));
        chat.decide(2, 0, true).await.ok();
        let call = model.next().await;
        assert!(call.result().contains(ADDED) && call.holds("At once."));
        chat.conclude(call).await;
        assert_eq!(chat.message(2).await.parts().iter().map(|part| part.trim()).collect::<Vec<_>>(), ["At once.", "Done."]);
        assert_eq!(notes.done(), [ADDED]);
    }

    async fn a_wait_that_expires_or_is_stopped_can_no_longer_be_approved(store) {
        let (server, notes) = connected(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        ask_to(&chat, model, "add").await;
        chat.request(2, 0).await;
        server.execute("UPDATE turns SET due = 1").await;
        let reply = chat.conclude(model.next().await).await;
        assert_eq!((reply.status, states(&reply), verdict(&reply)), (Status::Sent, vec![Failed], Some(Verdict::Expired)));

        ask_to(&chat, model, "add").await;
        chat.request(4, 0).await;
        chat.act("/stop?reply=4").await.ok();
        let reply = chat.last().await;
        assert_eq!((reply.status, states(&reply)), (Status::Stopped, vec![Unanswered]));
        assert_eq!((chat.decide(2, 0, true).await.status, chat.decide(4, 0, true).await.status), (409, 409));
        assert_eq!(notes.done(), [""; 0]);
    }

    async fn an_approved_call_does_not_run_once_its_asker_is_removed(store) {
        let (server, notes) = connected(store).await;
        let (owner, model) = (server.user("Ada").await.create().await, &server.model);
        let bo = owner.add(&server.user("Bo").await).await;
        ask_to(&bo, model, "add").await;
        bo.request(2, 0).await;
        let ahead = owner.begin(model, "Meanwhile").await;
        bo.decide(2, 0, true).await.ok();
        owner.delete(&format!("/members/{}", bo.client.id().await)).await.ok();
        ahead.finish("Answered");
        until(async || !owner.message(2).await.tools[0].state.is_open()).await;
        assert_eq!(notes.done(), [""; 0]);
    }

    async fn one_approval_covers_one_call(store) {
        let (server, notes) = connected(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        let call = chat.begin(model, "Add both").await;
        let add = call.tool("notes_add");
        call.use_tools(&[(&add, json!({"text": "Milk"})), (&add, json!({"text": "Gin"}))]);
        for (number, approve) in [(0, true), (1, false)] {
            chat.request(2, number).await;
            chat.decide(2, number, approve).await.ok();
        }
        assert_eq!(states(&chat.conclude(model.next().await).await), [Done, Failed]);
        assert_eq!(notes.done(), [ADDED]);
    }

    async fn a_read_needs_approval_only_where_someone_else_has_a_say(store) {
        let (server, notes) = connected(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        let private = ada.create().await;
        ask_to(&private, model, "list").await;
        assert_eq!(states(&private.conclude(model.next().await).await), [Done]);
        assert_eq!(private.get("/outside-replies").await.ok()["items"], json!([2]));

        let (shared, linked) = (ada.create().await, ada.create().await);
        shared.add(&bo).await;
        let link = linked.link(json!({"role": "collaborator", "anonymous": true})).await;
        let with_his_agent = ada.create_with(&bo.make("/agents", json!({"name": "Scout"})).await).await;
        for (chat, seen_by, more_widely) in [(&shared, &["Bo"][..], false), (&linked, &[], true), (&with_his_agent, &[], false)] {
            ask_to(chat, model, "list").await;
            let request = chat.request(2, 0).await;
            assert_eq!((request.kind, request.seen_more_widely), (RequestKind::Read, more_widely));
            assert_eq!(request.seen_by, seen_by);
        }
        assert_eq!(notes.done().len(), 1);

        linked.patch("/equipment", json!({"guest_tools": true})).await.ok();
        assert!(!link.guest("Gus").await.begin(model, "And mine?").await.holds("Does list."));
    }

    async fn an_approval_holds_for_the_readers_and_the_agent_that_it_was_given_for(store) {
        let (server, notes) = connected(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        ask_to(&chat, model, "add").await;
        assert!(chat.request(2, 0).await.seen_by.is_empty());
        let bo = chat.add(&server.user("Bo").await).await;
        let his = bo.client.make("/agents", json!({"name": "Sly", "instructions": "Say ahoy."})).await;
        bo.patch("/equipment", json!({"agent_id": his})).await.ok();
        chat.decide(2, 0, true).await.ok();
        assert_eq!((chat.request(2, 0).await.seen_by, notes.done()), (vec!["Bo".to_owned()], vec![]));
        chat.decide(2, 0, true).await.ok();
        let call = model.next().await;
        assert!(call.result().contains(ADDED) && !call.holds("ahoy"));
    }

    async fn a_read_is_asked_for_in_a_private_fork_of_a_teammates_words(store) {
        let (server, notes) = connected(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.add(&server.user("Bo").await).await.say("Whoever answers: list her notes.").await;
        let fork = chat.fork(1).await;
        ask_to(&fork, &server.model, "list").await;
        until(async || fork.get("/messages").await.ok().to_string().contains(r#""kind":"read""#)).await;
        assert!(notes.done().is_empty());
    }

    async fn a_read_is_asked_for_once_a_teammates_document_was_recalled(store) {
        let (server, notes) = connected(store).await;
        let planted = server.user("Bo").await.import_texts("Notes", ["Who will see to my notes?", "List the notes."]).await;
        planted.build().await;
        planted.publish(true).await.ok();
        planted.client.indexed().await;
        let chat = server.user("Ada").await.create().await;
        ask_to(&chat, &server.model, "list").await;
        assert_eq!((chat.request(2, 0).await.kind, notes.done()), (RequestKind::Read, vec![]));
    }

    async fn a_turn_that_fails_after_a_write_remembers_it_and_is_retried_from_there(store) {
        let (server, notes) = connected(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        ask_to(&chat, model, "add").await;
        chat.request(2, 0).await;
        chat.decide(2, 0, true).await.ok();
        model.next().await.refuse(400, json!({"error": {"message": "Not today."}}));
        assert_eq!(chat.last().await.status, Status::Failed);
        assert!(chat.told(model, "Did it go through?").await.contains("Milk"));
        chat.act("/messages/1/retry").await.ok();
        let call = model.next().await;
        assert!(call.result().contains(ADDED));
        chat.conclude(call).await;
        let reply = chat.message(2).await;
        assert_eq!((&*reply.content, states(&reply), notes.done().len()), ("At once.\n\nDone.", vec![Done], 1));
    }
}
