//! Runs: their history, replay, cancelling, repeating and debugging.

use cothread_app::wire::RunStatus::{Cancelled, Completed, Failed, Running};
use rustix::process::Signal;
use serde_json::json;

use crate::support::client::{text, until};
use crate::support::runs::greeter;
use crate::support::server::Server;
use crate::support::sharing::each;

on_both_stores! {
    async fn a_task_is_listed_with_its_figures_and_survives_a_restart(store) {
        let mut server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, server.model.clone());
        let task = json!({"instruction": "Count the walruses", "client_id": "once"});
        let (one, other) = tokio::join!(ada.post("/runs", task.clone()), ada.post("/runs", task));
        assert_eq!((one.status + other.status, &one.body["id"]), (200 + 201, &other.body["id"]));
        let (id, _cut_off) = (text(&one.body["id"]), model.next().await);
        assert_eq!((ada.read_run(&id).await.status, ada.runs("status=running").await.len(), ada.runs("status=waiting").await.len()), (Running, 1, 0));
        server.stop(Signal::TERM).await;
        server.run().await;
        model.next().await.costing(30, 12).finish("Seven.");
        let run = ada.finished(&id).await;
        assert_eq!((run.status, &*run.title, &*run.output, run.tokens), (Completed, "Count the walruses", "Seven.", 42));
        assert!(run.finished_at.is_some() && run.duration_ms.is_some() && run.error.is_none());
        assert!(ada.titles("").await.is_empty());
        assert_eq!(ada.chat(&id).send(json!({"content": "More"})).await.status, 403);
        ada.indexed().await;
        assert_eq!(each(&ada.search(&[("q", "walruses")]).await.ok(), "conversation_id")[0], id);

        let second = ada.make("/runs", json!({"instruction": "Go on for ever"})).await;
        let mut call = model.next().await;
        call.say("So far");
        until(async || ada.read_run(&second).await.output == "So far").await;
        ada.post(&format!("/runs/{second}/debug"), json!({})).await.refused(409, "not finished");
        ada.post(&format!("/runs/{second}/cancel"), json!({})).await.ok();
        call.abandoned().await;
        let run = ada.read_run(&second).await;
        assert_eq!((run.status, &*run.output), (Cancelled, "So far"));
        assert_eq!(ada.post(&format!("/runs/{id}/cancel"), json!({})).await.ok()["status"], "completed");
        let page = ada.get("/runs?limit=1").await.ok();
        assert_eq!(each(&page, "id"), [second]);
        assert_eq!(ada.runs(&format!("before={}", text(&page["next"]))).await[0].id, id);
        assert_eq!(ada.runs("status=completed").await[0].id, id);
        ada.chat(&id).purge().await;
        assert_eq!((ada.runs("").await.len(), ada.get(&format!("/runs/{id}")).await.status), (1, 404));
    }

    async fn a_failed_run_is_replayed_debugged_and_run_again_as_a_fixed_version(store) {
        let server = Server::start(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        let mut fields = json!({"name": "Tally", "prompt": "Add up {{sheet}}.", "inputs": [{"name": "sheet", "type": "file"}], "tools": ["read_file"]});
        let (app, file) = (ada.shared_app(fields.clone()).await, ada.upload_for_run("sums.csv", "n\n41\n").await);
        bo.try_run(&app, json!({"sheet": file})).await.refused(422, "“sheet” is not the id of a file");
        let id = ada.start_run(&app, json!({"sheet": file})).await;
        let mut call = model.next().await;
        call.think("Look first.");
        call.say("Reading.");
        let mut call = model.step(call, "read_file", json!({"name": "sums.csv"})).await;
        call.think("Now add.");
        call.say("It is");
        call.chunk(json!({}), Some("length"));
        drop(call);
        let run = ada.finished(&id).await;
        assert_eq!((run.status, &*run.inputs["sheet"], &*run.output), (Failed, "sums.csv", "Reading.\n\nIt is"));
        let replay = ada.get(&format!("/runs/{id}/replay")).await.ok();
        assert_eq!(each(&replay, "kind"), ["instruction", "reasoning", "text", "call", "result", "reasoning", "text", "error"]);
        let texts = each(&replay, "text");
        assert_eq!([0, 1, 2, 5, 6].map(|index| text(&texts[index])), ["Add up sums.csv.", "Look first.", "Reading.", "Now add.", "It is"]);
        assert!(text(&texts[4]).contains("41") && each(&replay, "at_ms").iter().map(|at| at.as_i64().unwrap()).is_sorted());

        let chat = ada.chat(&ada.make(&format!("/runs/{id}/debug"), json!({})).await);
        assert_eq!(ada.titles("").await, ["Debug: Tally"]);
        let call = chat.begin(model, "Why did it fail?").await;
        assert!(["Add up sums.csv.", "41", "It is", "length limit"].iter().all(|part| call.holds(part)), "{}", call.request);
        assert_eq!(call.offered(), ["read_file"]);
        chat.conclude(call).await;
        assert_eq!(ada.read_run(&id).await, run);

        fields["prompt"] = json!("Add up {{sheet}}. Be brief.");
        ada.put(&format!("/apps/{app}"), fields).await.ok();
        server.execute("DELETE FROM attachments WHERE conversation = 0").await;
        let (again, call) = (ada.make(&format!("/runs/{id}/rerun"), json!({})).await, model.next().await);
        assert!(call.holds("Be brief.") && call.holds("41"));
        call.finish("41");
        assert_eq!((ada.finished(&again).await.version, ada.runs(&format!("app={app}")).await.len()), (Some(2), 2));
    }

    async fn deleting_its_instruction_takes_a_runs_inputs_with_it(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let id = ada.start_run(&ada.make("/apps", greeter()).await, json!({"who": "zqsecret"})).await;
        server.model.next().await.refuse(400, json!({"message": "No."}));
        assert!(ada.finished(&id).await.error.unwrap().contains("No."));
        let chat = ada.chat(&ada.make(&format!("/runs/{id}/debug"), json!({})).await);
        ada.chat(&id).delete("/messages/1").await.ok();
        for path in [format!("/runs/{id}"), format!("/runs/{id}/replay"), "/runs".into(), chat.path("/messages")] {
            assert!(!ada.get(&path).await.ok().to_string().contains("zqsecret"), "{path}");
        }
        ada.post(&format!("/runs/{id}/rerun"), json!({})).await.refused(409, "deleted");
    }

    async fn unfinished_runs_are_limited(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        for _ in 0..100 {
            ada.make("/runs", json!({"instruction": "Wait"})).await;
        }
        ada.post("/runs", json!({"instruction": "Wait"})).await.refused(429, "100 unfinished runs");
    }
}
