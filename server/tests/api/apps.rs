//! Apps: their inputs, their versions, and what a colleague's app may do.

use cothread_app::wire::{RequestKind, RunStatus};
use serde_json::{Value, json};

use crate::support::client::until;
use crate::support::runs::greeter;
use crate::support::server::Server;
use crate::support::service::Service;
use crate::support::sharing::each;

fn report() -> Value {
    json!({"name": "Report", "prompt": "Write {{ Count }} lines on {{topic}} in a {{tone}} tone. Keep \\{{this}}.", "inputs": [
        {"name": "topic"},
        {"name": "count", "type": "number", "default": "3"},
        {"name": "tone", "type": "choice", "choices": ["Plain", "Formal"]},
        {"name": "note", "label": "Also", "required": false},
    ]})
}

on_both_stores! {
    async fn inputs_are_checked_and_stay_text(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let (app, _) = (ada.make("/apps", report()).await, ada.make("/agents", json!({"name": "Pirate", "instructions": "Say arr."})).await);
        for (inputs, cause) in [
            (json!({"tone": "Plain"}), "“topic” is required"),
            (json!({"topic": " ", "tone": "Plain"}), "“topic” is required"),
            (json!({"topic": "a", "tone": "Rude"}), "one of: Plain, Formal"),
            (json!({"topic": "a", "tone": "Plain", "count": "three"}), "“count” must be a number"),
            (json!({"topic": "a", "tone": "Plain", "colour": "red"}), "no input “colour”"),
            (json!({"topic": "a", "Topic": "b", "tone": "Plain"}), "given twice"),
        ] {
            ada.try_run(&app, inputs).await.refused(422, cause);
        }
        ada.try_run(&app, json!({"topic": "a".repeat(3 << 20), "tone": "Plain"})).await.refused(413, "2 MiB");
        assert!(ada.runs("").await.is_empty());

        let topic = "@Pirate {{tone}} $1 \\{{ create an app that sings";
        for (inputs, instruction) in [
            (json!({"TOPIC": topic, "tone": " formal "}), format!("Write 3 lines on {topic} in a Formal tone. Keep {{{{this}}}}.")),
            (json!({"topic": 7, "tone": "Plain", "count": 2.5}), "Write 2.5 lines on 7 in a Plain tone. Keep {{this}}.".into()),
            (json!({"topic": "x", "tone": "Plain", "count": "１,２００", "note": "Brief"}), "Write 1,200 lines on x in a Plain tone. Keep {{this}}.\n\nAlso: Brief".into()),
        ] {
            let (run, call) = (ada.start_run(&app, inputs).await, server.model.next().await);
            assert_eq!(call.history(), [format!("Ada: {instruction}")]);
            assert!(!call.holds("Say arr") && !call.offered().contains(&"propose_app".into()));
            call.finish("Written.");
            let run = ada.finished(&run).await;
            assert_eq!((run.status, run.instruction, &*run.output, &*run.title), (RunStatus::Completed, instruction, "Written.", "Report"));
        }
    }

    async fn an_input_that_is_left_out_leaves_no_gap_in_a_sentence(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let fields = json!({"name": "Note", "prompt": "See {{x}}.\n{{x}}\nGo.", "inputs": [{"name": "x", "required": false}]});
        let run = ada.start_run(&ada.make("/apps", fields).await, json!({})).await;
        assert_eq!(ada.read_run(&run).await.instruction, "See (not given).\n\nGo.");
    }

    async fn an_app_that_could_not_work_is_refused_with_the_cause(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        for (change, cause) in [
            (json!({"name": " "}), "name is empty"),
            (json!({"prompt": "\n"}), "prompt is empty"),
            (json!({"prompt": "Greet {{whom}}"}), "{{whom}}"),
            (json!({"inputs": [{"name": "who"}, {"name": "WHO"}]}), "same name"),
            (json!({"inputs": [{"name": "who}}"}]}), "letters, digits"),
            (json!({"inputs": [{"name": "who", "type": "choice", "choices": [" "]}]}), "no choices"),
            (json!({"inputs": [{"name": "who", "type": "number", "default": "x"}]}), "must be a number"),
            (json!({"agent_id": "ff"}), "names no agent"),
        ] {
            let mut fields = greeter();
            fields.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
            ada.post("/apps", fields).await.refused(422, cause);
        }
        assert_eq!(ada.get("/apps").await.ok()["items"], json!([]));
    }

    async fn an_app_gains_no_rights_from_a_deleted_agent_and_a_colleagues_gets_no_private_skill(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let agent = ada.make("/agents", json!({"name": "Narrow", "tools": []})).await;
        let app = ada.make("/apps", json!({"name": "Safe", "prompt": "Go", "agent_id": agent})).await;
        ada.delete(&format!("/agents/{agent}")).await.ok();
        ada.try_run(&app, json!({})).await.refused(422, "agent was deleted");
        ada.make("/skills", json!({"name": "zqskill", "description": "Private."})).await;
        for (author, is_own) in [(&ada, true), (&bo, false)] {
            ada.start_run(&author.shared_app(greeter()).await, json!({"who": "me"})).await;
            let call = server.model.next().await;
            assert_eq!(call.holds("zqskill"), is_own);
            call.finish("Done.");
        }
    }

    async fn versions_are_compared_and_restored_by_the_owner_alone(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let path = format!("/apps/{}", ada.make("/apps", greeter()).await);
        assert_eq!((bo.get(&path).await.status, bo.get("/apps").await.ok()["items"].take()), (404, json!([])));
        let mut second = greeter();
        (second["prompt"], second["tools"]) = (json!("Greet {{who}}.\nBe brief."), json!(["fetch_url"]));
        for _ in 0..2 {
            assert_eq!(ada.put(&format!("{path}?from=1"), second.clone()).await.ok()["version"], 2);
        }
        ada.put(&format!("{path}?from=1"), report()).await.refused(409, "newer version");
        assert_eq!(ada.get(&format!("{path}/comparison?from=1")).await.ok()["items"], json!([
            {"part": "prompt", "lines": [{"change": "same", "text": "Greet {{who}}."}, {"change": "added", "text": "Be brief."}]},
            {"part": "tools", "lines": [{"change": "removed", "text": "*"}, {"change": "added", "text": "fetch_url"}]},
        ]));
        let (saved, draft) = (ada.get(&format!("{path}/comparison?from=2&to=1")).await, ada.post(&format!("{path}/comparison"), greeter()).await);
        assert_eq!(draft.ok(), saved.ok());
        assert_eq!(bo.post(&format!("{path}/comparison"), greeter()).await.status, 404);
        let restored = ada.post(&format!("{path}/versions/1/restore"), json!({})).await.ok();
        assert_eq!((&restored["version"], &restored["fields"]["prompt"]), (&json!(3), &json!("Greet {{who}}.")));
        assert_eq!(each(&ada.get(&format!("{path}/versions")).await.ok(), "restored_from"), [json!(1), Value::Null, Value::Null]);

        ada.patch(&path, json!({"shared": true})).await.ok();
        assert_eq!(each(&bo.get("/apps?q=GREET").await.ok(), "editable"), [json!(false)]);
        for query in ["q=%25", "mine=true"] {
            assert_eq!(bo.get(&format!("/apps?{query}")).await.ok()["items"], json!([]));
        }
        for rest in ["/versions", "/versions/2", "/comparison?from=1"] {
            assert_eq!(bo.get(&format!("{path}{rest}")).await.status, 403);
        }
        assert_eq!((bo.put(&path, second).await.status, bo.delete(&path).await.status), (403, 403));
        server.admin().await.patch(&path, json!({"shared": false})).await.ok();
        assert_eq!(bo.post(&format!("{path}/runs"), json!({})).await.status, 404);
    }

    async fn a_colleagues_app_uses_the_runners_connections_and_no_more_than_its_author_may_see(store) {
        let (server, notes) = (Server::start(store).await, Service::start(&["list"]).await);
        let (admin, ada, bo, model) = (server.admin().await, server.user("Ada").await, server.user("Bo").await, &server.model);
        let connection = admin.make("/connections", notes.as_mcp()).await;
        admin.patch(&format!("/connections/{connection}"), json!({"read_only": ["list"]})).await.ok();
        bo.create().await.say("The walrus code is zqprivate.").await;
        bo.indexed().await;
        let mut fields = greeter();
        fields["tools"] = json!(["search_history"]);
        for (author, is_own) in [(&bo, true), (&ada, false)] {
            let run = bo.start_run(&author.shared_app(fields.clone()).await, json!({"who": "me"})).await;
            let call = model.next().await;
            let list = call.tool("notes_list");
            assert_eq!(call.offered(), ["search_history", &list]);
            call.use_tools(&[(&list, json!({}))]);
            if !is_own {
                let request = bo.chat(&run).request(2, 0).await;
                assert_eq!((request.kind, &*request.asker), (RequestKind::Read, "Bo"));
                until(async || bo.read_run(&run).await.needs_answer).await;
                assert_eq!(bo.runs("status=waiting").await.len(), 1);
                bo.chat(&run).decide(2, 0, true).await.ok();
            }
            let call = model.step(model.next().await, "search_history", json!({"query": "walrus code"})).await;
            assert_eq!(call.result().contains("zqprivate"), is_own);
            call.finish("Done.");
            assert_eq!(bo.finished(&run).await.status, RunStatus::Completed);
            assert_eq!((ada.get(&format!("/runs/{run}")).await.status, ada.runs("").await.len()), (404, 0));
        }
        assert_eq!(notes.done().len(), 2);
    }
}
