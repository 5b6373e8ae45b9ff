//! The builder proposes apps, with a capable model and without one.

use cothread_app::wire::{Status, ToolState};
use serde_json::{Value, json};

use crate::support::agents::states;
use crate::support::client::Chat;
use crate::support::runs::greeter;
use crate::support::server::Server;

const NO_MODEL: [(&str, &str); 2] = [("COTHREAD_MODEL_URL", ""), ("COTHREAD_MODEL", "")];

fn kinds(proposal: &Value) -> Vec<&str> {
    proposal["fields"]["inputs"].as_array().unwrap().iter().map(|input| input["type"].as_str().unwrap()).collect()
}

async fn proposed(chat: &Chat, request: Value) -> Value {
    chat.post("/app-proposal", request).await.ok()
}

on_both_stores! {
    async fn a_model_proposes_and_nothing_is_saved_until_someone_confirms(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let chat = ada.create().await;
        chat.post("/app-proposal", json!({})).await.refused(422, "Nothing has been asked");
        chat.try_tool(model, "search_history", json!({"query": "notes"})).await;
        chat.told(model, "Sum up “the 2.1 release” in 3 lines").await;
        let answer = async {
            let call = model.next().await;
            assert!(call.holds("the 2.1 release"));
            call.finish(r#"Here it is: ```json
                {"name": "Notes", "description": null, "prompt": "Sum up {{topic}} in {{lines}} lines for {{reader}}.",
                 "inputs": [{"name": "topic", "type": "string", "hint": "?"}, {"name": "lines", "type": "number", "default": 3}]}
                ```"#);
        };
        let (proposal, ()) = tokio::join!(proposed(&chat, json!({})), answer);
        assert_eq!((&proposal["by_model"], kinds(&proposal)), (&json!(true), vec!["text", "number", "text"]));
        assert_eq!((&proposal["fields"]["tools"], &proposal["fields"]["connections"]), (&json!(["search_history"]), &json!([])));
        assert_eq!(ada.get("/apps").await.ok()["items"], json!([]));
        ada.make("/apps", proposal["fields"].clone()).await;

        let (proposal, ()) = tokio::join!(proposed(&chat, json!({})), async { model.next().await.finish("I can't.") });
        assert_eq!(proposal["by_model"], false);
        assert!(proposal["fields"]["prompt"].as_str().unwrap().ends_with("Sum up “{{Text}}” in {{Number}} lines"), "{proposal}");
    }

    async fn a_phrase_wakes_it_and_it_stays_awake_for_changes(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let chat = ada.create().await;
        assert!(!chat.told(model, "Why does my app crash?").await.contains("propose_app"));
        assert!(!chat.told(model, "Update my app").await.contains("propose_app"));
        let call = chat.begin(model, "CREATE AN APP that greets people").await;
        let call = model.step(call, "propose_app", json!({"name": "Greeter"})).await;
        assert!(call.result().contains("prompt is empty"));
        let reply = chat.conclude(model.step(call, "propose_app", greeter()).await).await;
        assert_eq!(states(&reply), [ToolState::Failed, ToolState::Done]);
        let proposal = proposed(&chat, json!({"position": reply.position})).await;
        assert_eq!((&proposal["fields"]["prompt"], &proposal["app_id"]), (&json!("Greet {{who}}."), &Value::Null));
        assert!(chat.begin(model, "Make it warmer").await.offered().contains(&"propose_app".into()));

        let mut secret = greeter();
        (secret["name"], secret["prompt"]) = (json!("Payroll"), json!("zqprompt {{who}}"));
        let (app, _) = (ada.make("/apps", greeter()).await, ada.make("/apps", secret).await);
        chat.delete("").await.ok();
        let (chat, bo) = (ada.create().await, server.user("Bo").await);
        assert!(!chat.told(model, "How can I improve the app startup time?").await.contains("propose_app"));
        let theirs = chat.add(&bo).await;
        assert!(!chat.told(model, "update my app").await.contains("zqprompt"));
        let call = chat.begin(model, "更新我的 greeter 应用，让它更简短").await;
        assert!(call.request["tools"][0].to_string().contains(&app) && !call.holds("zqprompt"));
        let reply = chat.conclude(model.step(call, "propose_app", json!({"updates": app, "name": "Greeter", "prompt": "Hi {{who}}"})).await).await;
        assert_eq!(proposed(&chat, json!({"position": reply.position})).await["app_id"], app);
        assert_eq!(proposed(&theirs, json!({"position": reply.position})).await["app_id"], Value::Null);
    }

    async fn with_no_capable_model_it_proposes_from_the_questions(store) {
        let server = Server::start_with(store, &NO_MODEL).await;
        let ada = server.user("Ada").await;
        for (questions, prompt, expected) in [
            (vec!["Translate into French: Good morning, all.", "Bonjour.", "thanks"], "Translate into French: {{Text}}", vec!["text"]),
            (vec!["用3句话总结 https://example.com/a?b=1 的内容"], "用{{数字}}句话总结 {{链接}} 的内容", vec!["number", "text"]),
            (vec!["Review this for v2 of {{it}}\n```rust\nlet a = 1;\n```"], "Review this for v2 of \\{{it}}\n```rust\n{{Text}}\n```", vec!["text"]),
            (vec!["List what changed on 2026-03-01"], "List what changed on 2026-03-01\n\n{{Text}}", vec!["text"]),
        ] {
            let proposal = proposed(&ada.import_texts(questions[0], &questions).await, json!({})).await;
            assert_eq!((proposal["fields"]["prompt"].as_str().unwrap(), kinds(&proposal)), (prompt, expected));
        }
        let chat = ada.create().await;
        chat.ask("Create an app that checks spelling").await;
        let reply = chat.last().await;
        assert_eq!((reply.status, states(&reply)), (Status::Sent, vec![ToolState::Done]));
        let proposal = proposed(&chat, json!({"position": 2})).await;
        assert_eq!((&proposal["fields"]["prompt"], &proposal["by_model"]), (&json!("checks spelling\n\n{{Text}}"), &json!(false)));
        let app = ada.make("/apps", proposal["fields"].clone()).await;
        chat.ask("Update my app: use British spelling").await;
        chat.settled().await;
        let proposal = proposed(&chat, json!({"position": 4})).await;
        assert_eq!((&proposal["fields"]["prompt"], &proposal["app_id"]), (&json!("checks spelling\n\n{{Text}}\n\nuse British spelling"), &json!(app)));
    }
}
