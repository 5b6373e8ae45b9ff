//! Turns in which the model calls tools.

use cothread_app::wire::ToolState::{Done, Failed};
use cothread_app::wire::{Event, Status};
use serde_json::json;

use crate::support::agents::states;
use crate::support::server::Server;

on_both_stores! {
    async fn everyone_sees_a_call_start_and_end_between_the_replys_text(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await.create().await, &server.model);
        let bo = ada.add(&server.user("Bo").await).await;
        let (mut events, mut watcher) = (bo.listen().await, bo.watch().await);
        let file = ada.upload("notes.txt", "Walruses have tusks.").await;
        ada.send(json!({"content": "Read it", "ask": true, "attachments": [file]})).await.ok();
        let mut call = model.next().await;
        call.say("Looking.");
        call.use_tools(&[("read_file", json!({"name": "notes.txt"})), ("read_file", json!({"name": "absent.txt"}))]);
        let call = model.next().await;
        assert!(call.results()[0].contains("Walruses have tusks.") && call.history().contains(&"Looking."));
        let reply = ada.conclude(call).await;
        assert_eq!((reply.status, states(&reply)), (Status::Sent, vec![Done, Failed]));
        assert_eq!(reply.parts().iter().map(|part| part.trim()).collect::<Vec<_>>(), ["Looking.", "Done."]);
        assert_eq!((reply.tools[0].name.as_str(), reply.tools[0].summary.as_str()), ("read_file", "notes.txt"));

        let news = |events: Vec<Event>| -> Vec<String> {
            let line = |event| match event {
                Event::ToolStart(news) => Some(format!("start {} {}", news.number, news.input?)),
                Event::ToolResult(news) => Some(format!("result {} {} {}", news.number, news.failed, news.output?.contains("tusks"))),
                Event::Done(_) => Some("done".into()),
                _ => None,
            };
            events.into_iter().filter_map(line).collect()
        };
        let expected = [
            r#"start 0 {"name":"notes.txt"}"#, "result 0 false true", r#"start 1 {"name":"absent.txt"}"#, "result 1 true false", "done",
        ];
        assert_eq!(news(events.through(|event| matches!(event, Event::Done(_))).await), expected);
        assert_eq!(news(bo.events("after=0&once=true").await.rest().await), expected);
        watcher.until(|page| page.get(2).is_some_and(|it| it.status == Status::Sent)).await;
        let watched = watcher.transcript.get(2).unwrap();
        assert_eq!((&watched.content, &watched.tools), (&reply.content, &reply.tools));
        assert!(bo.tool_call(2, 0).await.output.unwrap().contains("Walruses have tusks."));

        let later = bo.begin(model, "And then?").await;
        assert!(later.results().len() == 2 && later.results()[0].contains("tusks"));
        bo.conclude(later).await;
        assert_eq!(bo.context(4).await.messages.iter().flat_map(|part| &part.calls).count(), 2);
    }

    async fn a_call_that_was_not_offered_or_makes_no_sense_fails_and_the_turn_goes_on(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create_with_new(json!({"name": "Reader", "tools": ["search_history"]})).await;
        let call = chat.begin(&server.model, "Try").await;
        assert_eq!(call.offered(), ["search_history"]);
        call.use_tools(&[
            ("run_command", json!({"command": "echo ran > ran.txt"})),
            ("no_such_tool", json!({})),
            ("search_history", json!({"query": 7})),
            ("search_history", json!("not an object")),
        ]);
        let reply = chat.conclude(server.model.next().await).await;
        assert_eq!((reply.status, states(&reply), reply.attachments), (Status::Sent, vec![Failed; 4], vec![]));
    }

    async fn a_step_that_is_cut_off_is_tried_again_without_running_earlier_calls_twice(store) {
        let server = Server::start(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        let mut watcher = chat.watch().await;
        let mut call = chat.begin(model, "Look").await;
        call.say("Looking.");
        let mut cut_off = model.step(call, "search_history", json!({"query": "walrus"})).await;
        cut_off.say("Broken sta");
        watcher.until(|page| page.get(2).is_some_and(|it| it.content.ends_with("Broken sta"))).await;
        drop(cut_off);
        let again = model.next().await;
        assert!(again.results().len() == 1 && !again.holds("Broken"));
        let reply = chat.conclude(again).await;
        assert_eq!(reply.parts().iter().map(|part| part.trim()).collect::<Vec<_>>(), ["Looking.", "Done."]);
        assert_eq!(states(&reply), [Done]);
    }

    async fn in_plan_mode_the_plan_comes_before_any_other_tool(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let plan = |done| json!({"steps": [{"title": "Look it up", "done": done}, {"title": "Answer"}]});
        assert_eq!(ada.create().await.try_tool(model, "update_plan", plan(false)).await.0, Failed);

        let chat = ada.create_with_new(json!({"name": "Planner", "plan": true})).await;
        let call = model.step(chat.begin(model, "Find it").await, "search_history", json!({"query": "walrus"})).await;
        assert!(call.result().contains("update_plan"), "{}", call.result());
        let call = model.step(call, "update_plan", plan(false)).await;
        let titles: Vec<_> = chat.message(2).await.tools.remove(1).plan.into_iter().map(|step| step.title).collect();
        assert_eq!(titles, ["Look it up", "Answer"]);
        let call = model.step(call, "search_history", json!({"query": "walrus"})).await;
        let reply = chat.conclude(model.step(call, "update_plan", plan(true)).await).await;
        assert_eq!(states(&reply), [Failed, Done, Done, Done]);
        assert_eq!(reply.tools[3].plan.iter().map(|step| step.done).collect::<Vec<_>>(), [true, false]);
    }
}
