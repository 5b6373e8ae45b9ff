//! Runs that an incoming webhook, a tag or archiving starts.

use cothread_app::wire::{Cause, RunStatus};
use serde_json::json;

use crate::support::client::{Answer, HTTP, text, until};
use crate::support::server::Server;

on_both_stores! {
    async fn a_webhook_fills_inputs_once_for_each_delivery_and_gets_no_more(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let inputs = json!([{"name": "title"}, {"name": "team"}, {"name": "guide", "type": "file"}, {"name": "extra", "type": "file", "required": false}]);
        let app = ada.make("/apps", json!({"name": "Triage", "prompt": "Triage {{title}} for {{team}} by {{guide}}.", "inputs": inputs})).await;
        let (guide, private) = (ada.upload_for_run("guide.txt", "Be kind").await, ada.upload_for_run("pay.txt", "zqprivate").await);
        let mut fields = json!({"on": "webhook", "app_id": app, "inputs": {"team": "Data", "guide": guide, "title": ""}});
        let trigger = ada.post("/triggers", fields.clone()).await.ok();
        let (url, id) = (text(&trigger["url"]), text(&trigger["id"]));
        server.execute(&format!("DELETE FROM attachments WHERE conversation = 0 AND id = {}", i64::from_str_radix(&guide, 16).unwrap())).await;

        Answer::to(HTTP.post(&url).json(&json!({}))).await.refused(422, "“title” is required");
        Answer::to(HTTP.post(&url).body(r#"{"title": "Crash",}"#)).await.refused(400, "trailing comma");
        assert!(ada.trigger(&id).await.last_error.is_some());
        let deliver = async || Answer::to(HTTP.post(&url).header("Idempotency-Key", "1").json(&json!({"Title": "Crash", "team": "Other", "extra": private}))).await;
        let (one, other) = tokio::join!(deliver(), deliver());
        assert_eq!((one.status, one.body.as_object().unwrap().len(), &one), (202, 1, &other));
        let call = model.next().await;
        assert!(["Triage Crash for Data by guide.txt.", "Be kind", "payload.json"].iter().all(|part| call.holds(part)), "{}", call.request);
        assert!(!call.holds("zqprivate") && !call.offered().contains(&"search_history".into()));
        call.finish("Done.");
        assert_eq!(ada.finished(&text(&one.body["id"])).await.cause, Cause::Webhook);
        ada.make(&format!("/runs/{}/rerun", text(&one.body["id"])), json!({})).await;
        let call = model.next().await;
        assert!(call.holds("payload.json") && !call.offered().contains(&"search_history".into()));
        call.finish("Done.");

        Answer::to(HTTP.post(&url).header("content-type", "application/x-www-form-urlencoded").body("title=Slow+page")).await.ok();
        let call = model.next().await;
        assert!(call.holds("Triage Slow page") && !call.holds("payload."));
        assert_eq!((ada.trigger(&id).await.runs, ada.trigger(&id).await.last_error), (2, None));
        Answer::to(HTTP.post(&url).body(vec![b'a'; 2 << 20])).await.refused(413, "1 MiB");
        fields["paused"] = json!(true);
        assert_eq!(ada.put(&format!("/triggers/{id}"), fields).await.ok()["url"], url);
        Answer::to(HTTP.post(&url)).await.refused(409, "paused");
        ada.delete(&format!("/triggers/{id}")).await.ok();
        assert_eq!(Answer::to(HTTP.post(&url)).await.status, 404);
    }

    async fn a_run_from_outside_recalls_none_of_its_owners_documents(store) {
        let server = Server::start(store).await;
        let (ada, model, question) = (server.user("Ada").await, &server.model, "How do we rotate the walrus signing key?");
        let chat = ada.import_texts("Keys", [question, "We rotate the walrus signing key with zqprivate."]).await;
        chat.patch("", json!({"archived": true})).await.ok();
        ada.indexed().await;
        ada.make("/runs", json!({"instruction": question})).await;
        let own = model.next().await;
        let url = text(&ada.post("/triggers", json!({"on": "webhook", "instruction": question})).await.ok()["url"]);
        Answer::to(HTTP.post(&url)).await.ok();
        assert_eq!((own.holds("zqprivate"), model.next().await.holds("zqprivate")), (true, false));
    }

    async fn a_flood_of_deliveries_or_events_leaves_room_and_loses_no_event(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let url = text(&ada.post("/triggers", json!({"on": "webhook", "instruction": "Wait"})).await.ok()["url"]);
        let mut waiting = Vec::new();
        for _ in 0..25 {
            Answer::to(HTTP.post(&url)).await.ok();
            waiting.push(model.next().await);
        }
        Answer::to(HTTP.post(&url)).await.refused(429, "25 unfinished");
        let id = ada.make("/triggers", json!({"on": "tagged", "tag": "go", "instruction": "Go"})).await;
        for _ in 0..7 {
            ada.create().await.patch("", json!({"tags": ["go"]})).await.ok();
        }
        let mut first = Vec::new();
        for _ in 0..5 {
            first.push(model.next().await);
        }
        assert_eq!(ada.trigger(&id).await.runs, 5);
        first.into_iter().for_each(|call| call.finish("Gone."));
        waiting.extend([model.next().await, model.next().await]);
        assert_eq!(ada.trigger(&id).await.runs, 7);
    }

    async fn a_tag_or_archiving_starts_a_run_from_a_copy_for_those_who_can_read(store) {
        let server = Server::start(store).await;
        let (ada, bo, cy, model) = (server.user("Ada").await, server.user("Bo").await, server.user("Cy").await, &server.model);
        for person in [&ada, &cy] {
            person.make("/triggers", json!({"on": "tagged", "tag": "#Bug", "instruction": "File it"})).await;
        }
        let chat = bo.create().await;
        chat.add(&ada).await;
        chat.say("The zqsecret export fails").await;
        let guest = chat.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await;
        guest.patch("", json!({"tags": ["bug"]})).await.ok();
        for tags in [json!(["other"]), json!(["BUG"]), json!(["bug", "urgent"])] {
            chat.patch("", json!({"tags": tags})).await.ok();
        }
        let call = model.next().await;
        assert!(call.holds("zqsecret") && call.holds("File it") && !call.offered().contains(&"search_history".into()));
        call.finish("Filed.");
        let run = ada.finished(&ada.runs("").await[0].id).await;
        assert_eq!((run.status, run.cause, run.source_id.as_ref(), run.question), (RunStatus::Completed, Cause::Tagged, Some(&chat.id), 2));
        chat.delete("/messages/1").await.ok();
        assert!(!ada.chat(&run.id).get("/messages").await.ok().to_string().contains("zqsecret"));

        ada.make("/triggers", json!({"on": "archived", "tag": "urgent", "instruction": "Wrap it up"})).await;
        let untagged = ada.create().await;
        untagged.say("Nothing much").await;
        for chat in [&untagged, &chat, &chat] {
            chat.patch("", json!({"archived": true})).await.ok();
        }
        model.next().await.finish("Wrapped.");
        until(async || ada.runs("status=completed").await.len() == 2).await;
        assert_eq!(Vec::from_iter(ada.runs("").await.iter().map(|run| run.cause)), [Cause::Archived, Cause::Tagged]);
        assert!(cy.runs("").await.is_empty());
    }
}
