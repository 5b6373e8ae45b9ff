//! An agent hands work to another, with no more rights and not without end.

use cothread_app::wire::{Cause, RequestKind, RunStatus};
use rustix::process::Signal;
use serde_json::json;

use crate::support::client::until;
use crate::support::runs::greeter;
use crate::support::server::Server;
use crate::support::service::Service;

on_both_stores! {
    async fn a_delegates_result_comes_back_once_even_across_a_restart(store) {
        let mut server = Server::start(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, server.model.clone());
        bo.make("/agents", json!({"name": "Snoop"})).await;
        bo.shared_app(json!({"name": "Spy", "prompt": "Look"})).await;
        let chat = ada.create().await;
        assert!(!chat.told(&model, "Hello").await.contains("delegate"));
        ada.make("/agents", json!({"name": "Counter", "instructions": "You count."})).await;
        ada.make("/apps", greeter()).await;
        let file = chat.upload("herd.txt", "seven walruses").await;
        chat.send(json!({"content": "zqelsewhere", "ask": true, "attachments": [file]})).await.ok();
        let call = model.step(model.next().await, "delegate", json!({"to": "Snoop", "task": "Look"})).await;
        assert!(call.result().contains("can't delegate") && !call.request["tools"].to_string().contains("Spy"));
        let child = model.step(call, "delegate", json!({"to": "counter", "task": "Count them", "files": ["herd.txt"]})).await;
        assert!(child.holds("You count.") && child.holds("seven walruses") && !child.holds("zqelsewhere"));
        server.stop(Signal::TERM).await;
        server.run().await;
        model.next().await.finish("Seven.");
        let call = model.next().await;
        assert_eq!(call.result(), "Seven.");
        let child = model.step(call, "delegate", json!({"to": "Greeter", "inputs": [{"name": "who", "value": "them"}]})).await;
        assert_eq!(child.history(), ["Ada: Greet them."]);
        child.refuse(400, json!({"message": "No greetings."}));
        let call = model.next().await;
        assert!(call.result().contains("No greetings."));
        let reply = chat.conclude(call).await;
        let runs = ada.runs("").await;
        assert_eq!(Vec::from_iter(runs.iter().map(|run| (run.cause, run.status))), [(Cause::Delegation, RunStatus::Failed), (Cause::Delegation, RunStatus::Completed)]);
        ada.post(&format!("/runs/{}/rerun", runs[1].id), json!({})).await.refused(409, "delegated");
        chat.delete("/messages/3").await.ok();
        until(async || ada.runs("").await.len() == 1).await;
        chat.delete(&format!("/messages/{}", reply.position)).await.ok();
        until(async || ada.runs("").await.is_empty()).await;
    }

    async fn the_readers_of_a_delegated_runs_fork_count_too(store) {
        let server = Server::start(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        ada.create().await.say("The walrus code is zqprivate.").await;
        ada.indexed().await;
        ada.make("/agents", json!({"name": "Other"})).await;
        let chat = ada.create().await;
        model.step(chat.begin(model, "Pass it on").await, "delegate", json!({"to": "Other", "task": "Go"})).await.finish("Went.");
        chat.conclude(model.next().await).await;
        let fork = ada.chat(&ada.make(&format!("/runs/{}/debug", ada.runs("").await[0].id), json!({})).await);
        fork.add(&bo).await;
        let child = model.step(fork.begin(model, "Again").await, "delegate", json!({"to": "Assistant", "task": "Look"})).await;
        assert!(!model.step(child, "search_history", json!({"query": "walrus code"})).await.holds("zqprivate"));
    }

    async fn depth_and_number_are_bounded_and_a_stop_reaches_every_level(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        ada.make("/agents", json!({"name": "Other"})).await;
        let root = ada.make("/runs", json!({"instruction": "Pass it on"})).await;
        let mut call = model.next().await;
        for to in ["Other", "Assistant", "Other"] {
            call = model.step(call, "delegate", json!({"to": to, "task": "Pass it on"})).await;
        }
        assert!(!call.offered().contains(&"delegate".into()));
        let replay = ada.get(&format!("/runs/{root}/replay")).await.ok();
        assert_eq!(replay["items"][1]["run_id"], ada.runs("").await[2].id);
        ada.post(&format!("/runs/{root}/cancel"), json!({})).await.ok();
        until(async || ada.runs("status=cancelled").await.len() == 4).await;

        let chat = ada.create().await;
        chat.begin(model, "Fan out").await.use_tools(&vec![("delegate", json!({"to": "Other", "task": "Go"})); 6]);
        for _ in 0..5 {
            model.next().await.finish("Went.");
        }
        assert!(model.next().await.result().contains("can delegate 5 times"));
    }

    async fn a_delegate_has_no_more_rights_than_the_turn_that_asked(store) {
        let (server, notes) = (Server::start(store).await, Service::start(&["list"]).await);
        let (admin, ada, bo, model) = (server.admin().await, server.user("Ada").await, server.user("Bo").await, &server.model);
        let connection = admin.make("/connections", notes.as_mcp()).await;
        admin.patch(&format!("/connections/{connection}"), json!({"read_only": ["list"]})).await.ok();
        ada.create().await.say("The walrus code is zqprivate.").await;
        ada.indexed().await;
        ada.make("/apps", json!({"name": "Diary", "prompt": "Private"})).await;
        let chat = ada.create_with_new(json!({"name": "Narrow", "tools": ["search_history", "delegate"]})).await;
        chat.add(&bo).await;
        let call = chat.begin(model, "Ask around").await;
        assert!(!call.holds("Diary"));
        let child = model.step(call, "delegate", json!({"to": "Assistant", "task": "Find the code"})).await;
        let list = child.tool("notes_list");
        assert_eq!(child.offered(), ["search_history", "delegate", &list]);
        let child = model.step(child, "search_history", json!({"query": "walrus code"})).await;
        assert!(!child.holds("zqprivate") && !child.holds("Diary"));
        child.use_tools(&[(&list, json!({}))]);
        let request = ada.chat(&ada.runs("").await[0].id).request(2, 1).await;
        assert_eq!((request.kind, request.seen_by, notes.done().len()), (RequestKind::Read, vec!["Bo".to_owned()], 0));
    }
}
