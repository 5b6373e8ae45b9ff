//! What providers need of tools, and of a history with calls in it.

use std::collections::BTreeSet;

use cothread_app::wire::{Status, ToolState};
use serde_json::{Value, json};

use crate::support::agents::states;
use crate::support::model::Call;
use crate::support::server::Server;
use crate::support::service::Service;

/// The assistant's messages that hold calls.
fn steps(call: &Call) -> Vec<&Value> {
    call.messages().iter().filter(|message| message["tool_calls"].is_array()).collect()
}

on_both_stores! {
    async fn calls_and_their_results_are_kept_or_dropped_together_wherever_the_limit_falls(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        for name in ["x", "y"] {
            let instructions = format!("Result {name}. {}", "Nothing much is said here. ".repeat(150));
            ada.make("/skills", json!({"name": name, "description": "Long.", "instructions": instructions})).await;
        }
        let agent = ada.make("/agents", json!({"name": "Narrow", "tools": []})).await;
        let chat = ada.create_with(&agent).await;
        chat.begin(model, "Load both").await.use_tools(&["x", "y"].map(|name| ("load_skill", json!({"name": name}))));
        chat.conclude(model.next().await).await;
        let mut counts = BTreeSet::new();
        for window in (1024..8000).step_by(600) {
            ada.put(&format!("/agents/{agent}"), json!({"name": "Narrow", "tools": [], "window": window})).await.ok();
            let (question, call) = (chat.ask("Probe").await, model.next().await);
            let results = call.results();
            let are_both = results.len() == 2 && results[0].contains("Result x.") && results[1].contains("Result y.");
            assert!(are_both || results.is_empty(), "{window}: {results:?}");
            counts.insert(results.len());
            chat.delete(&format!("/messages/{question}")).await.ok();
        }
        assert_eq!(counts, [0, 2].into());
    }

    async fn a_gemini_style_call_is_assembled_runs_once_and_gets_its_signature_back(store) {
        let server = Server::start(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        let (mut call, signed) = (chat.begin(model, "Look").await, json!({"google": {"thought_signature": "c2ln+/=="}}));
        call.chunk(json!({"tool_calls": [{"id": "one", "function": {"name": "search_history", "arguments": "{\"que"}}]}), None);
        call.chunk(json!({"tool_calls": [{"function": {"arguments": "ry\":\"walrus\"}"}}]}), None);
        call.chunk(json!({"tool_calls": [{"extra_content": signed}]}), None);
        call.finish("");
        let call = model.next().await;
        let function = json!({"name": "search_history", "arguments": r#"{"query":"walrus"}"#});
        let expected = json!([{"id": "one", "type": "function", "function": function, "extra_content": signed}]);
        assert_eq!(steps(&call)[0]["tool_calls"], expected);
        assert_eq!(states(&chat.conclude(call).await), [ToolState::Done]);
        assert_eq!(steps(&chat.begin(model, "Later").await)[0]["tool_calls"], expected);
    }

    async fn deepseek_style_reasoning_goes_back_with_its_call_in_later_turns_too(store) {
        let server = Server::start(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        let thoughts = ["I should look.", "And once more."];
        let reasoning = |call: &Call| steps(call).iter().map(|step| step["reasoning_content"].clone()).collect::<Vec<_>>();
        let mut call = chat.begin(model, "Look").await;
        for thought in thoughts {
            call.think(thought);
            call = model.step(call, "search_history", json!({"query": "walrus"})).await;
        }
        assert_eq!(reasoning(&call), thoughts);
        let reply = chat.conclude(call).await;
        assert!(reply.content.trim() == "Done." && thoughts.iter().all(|thought| reply.reasoning.contains(thought)));
        assert_eq!(reasoning(&chat.begin(model, "Later").await), thoughts);
    }

    async fn a_reply_that_ends_with_no_text_after_its_calls_leaves_a_history_that_is_accepted(store) {
        let server = Server::start(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        chat.begin(model, "one").await.finish("First");
        chat.settled().await;
        model.step(chat.begin(model, "two").await, "search_history", json!({"query": "walrus"})).await.finish("");
        chat.settled().await;
        chat.begin(model, "three").await.finish("");
        assert_eq!(chat.last().await.status, Status::Failed);
        let call = chat.begin(model, "four").await;
        assert!(call.history().starts_with(&["Ada: one", "First", "Ada: two"]) && call.history().ends_with(&["Ada: three", "Ada: four"]));
    }

    async fn long_names_that_differ_at_the_end_reach_the_right_tools(store) {
        let names = ["1", "2"].map(|end| format!("{}{end}", "t".repeat(69)));
        let (server, notes) = (Server::start(store).await, Service::start(&[&names[0], &names[1]]).await);
        let (admin, model) = (server.admin().await, &server.model);
        let connection = admin.make("/connections", notes.as_mcp()).await;
        admin.patch(&format!("/connections/{connection}"), json!({"read_only": names})).await.ok();
        let (chat, mut aliases) = (admin.create().await, Vec::new());
        for name in names.iter().chain(&names) {
            let call = chat.begin(model, "Go").await;
            let tools = call.request["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]);
            let mut described = tools.filter(|tool| tool["description"].as_str().unwrap().contains(name));
            let alias = described.next().unwrap()["name"].as_str().unwrap().to_owned();
            chat.conclude(model.step(call, &alias, json!({})).await).await;
            assert_eq!(notes.done().pop(), Some(format!("{name} {{}}")));
            aliases.push(alias);
        }
        assert!(aliases[0] != aliases[1] && aliases[..2] == aliases[2..] && aliases.iter().all(|it| it.len() <= 64), "{aliases:?}");
    }
}
