use cothread_app::wire::{Status, Trouble};
use serde_json::{Value, json};

use crate::support::server::Server;

fn overflow() -> Value {
    json!({"code": "context_length_exceeded", "message": "This model's maximum context length is 2048 tokens."})
}

on_both_stores! {
    async fn a_snapshot_shows_what_the_model_got_and_keeps_no_earlier_wording(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.say("old wording").await;
        chat.say("to be deleted").await;
        chat.write("about the first", true, Some(1)).await;
        let call = server.model.next().await;
        let context = chat.get("/messages/4/context").await.ok();
        let worded = ["Ada: old wording", "Ada: to be deleted", "Ada (replying to Ada: \"old wording\"): about the first"];
        assert_eq!(call.history(), worded);
        let contents = |context: &Value| Vec::from_iter(context["messages"].as_array().unwrap().iter().map(|part| part["content"].clone()));
        assert_eq!(contents(&context)[0], call.request["messages"][0]["content"]);
        assert_eq!(contents(&context)[1..], worded);
        assert_eq!((&context["recent"], &context["recalled"], &context["summary"]), (&json!([1, 2, 3]), &json!([]), &json!(null)));
        call.finish("answer");
        chat.settled().await;

        chat.edit(1, "new wording").await.ok();
        chat.delete("/messages/2").await.ok();
        let context = chat.get("/messages/4/context").await.ok();
        assert_eq!((&context["messages"][1]["since"], &context["messages"][2]["since"]), (&json!("edited"), &json!("deleted")));
        assert!(!context.to_string().contains("old wording") && !context.to_string().contains("to be deleted"));
        chat.get("/messages/1/context").await.refused(404, "No model call");
    }

    async fn the_context_is_the_newest_history_that_fits_and_shrinks_on_overflow(store) {
        let server = Server::start_with(store, &[("COTHREAD_MODEL_WINDOW", "8000")]).await;
        let chat = server.user("Ada").await.import_texts("Long", (1..=3000).map(|line| format!("line {line} of many"))).await;
        chat.ask("and now?").await;
        let unbroken = |history: Vec<&str>| {
            let first = 3002 - history.len();
            assert_eq!(history[0], format!("Author: line {first} of many"), "it starts with a question");
            assert_eq!(history[history.len() - 2..], ["line 3000 of many", "Ada: and now?"]);
            history.len()
        };
        let call = server.model.next().await;
        let full = unbroken(call.history());
        assert!((200..800).contains(&full), "{full}");
        call.refuse(400, overflow());
        let call = server.model.next().await;
        let shrunk = unbroken(call.history());
        assert!(shrunk < full / 3);
        call.finish("fits");
        chat.settled().await;
        assert_eq!(chat.message(3002).await.attempt, 1);
        assert_eq!(chat.get("/messages/3002/context").await.ok()["recent"].as_array().unwrap().len(), shrunk);
    }

    async fn a_huge_message_is_sent_whole_as_a_question_and_cut_as_history(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let huge = "日志 log line\n".repeat(70_000);
        chat.say("remember the walrus").await;
        chat.ask(&huge).await;
        let call = server.model.next().await;
        assert_eq!(call.history(), [format!("Ada: {huge}")]);
        call.refuse(400, overflow());
        assert_eq!(chat.settled().await[1].1, Status::Failed);
        assert_eq!(chat.message(2).await.trouble, Some(Trouble::TooLong));

        chat.ask("what was it?").await;
        let call = server.model.next().await;
        let sent = call.history().concat();
        assert!(sent.len() < 100_000 && sent.starts_with("Ada: remember the walrus") && sent.contains("is left out"));
    }
}
