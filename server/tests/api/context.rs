use cothread_app::wire::{Layer, ReplyContext, Since, Status, Trouble};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::client::until;
use crate::support::server::Server;

fn overflow() -> Value {
    json!({"code": "context_length_exceeded", "message": "This model's maximum context length is 2048 tokens."})
}

fn whole(context: &ReplyContext) -> String {
    context.messages.iter().map(|part| part.content.as_str()).collect::<Vec<_>>().join("\n")
}

fn markers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.starts_with("zq"))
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

    async fn the_context_fits_the_window_and_shrinks_on_overflow(store) {
        let server = Server::start_with(store, &[("COTHREAD_MODEL_WINDOW", "8000")]).await;
        let long = |line| format!("line {line} of many. {}", "补数 ran late again. ".repeat(150));
        let chat = server.user("Ada").await.import_texts("Long", (1..=300).map(long)).await;
        for position in 1..=20 {
            chat.pin(position).await.ok();
        }
        chat.pin(21).await.refused(422, "limit is 20");
        chat.patch("/memory", json!({"corrections": "更".repeat(4000)})).await.ok();
        chat.client.indexed().await;
        chat.ask("What of #30, #40 and #50?").await;
        for most in [6000, 1536] {
            let call = server.model.next().await;
            let context = chat.context(302).await;
            assert!((most / 2..=most).contains(&context.tokens), "{}", context.tokens);
            assert!(context.recent.contains(&300) && context.recalled.contains(&30) && context.pinned.contains(&20));
            assert_eq!(context.folded_through + 1, context.recent[0]);
            if most == 6000 { call.refuse(400, overflow()) } else { call.finish("fits") }
        }
        chat.settled().await;
        let reply = chat.message(302).await;
        assert_eq!((reply.attempt, reply.context.unwrap().window), (1, 2048));
    }

    async fn past_twenty_messages_all_but_five_turns_are_folded_and_no_turn_waits_for_it(store) {
        let server = Server::start_with(store, &[("COTHREAD_RATE_LIMIT", "off")]).await;
        let chat = server.user("Ada").await.create().await;
        for turn in 1..=11 {
            assert_eq!(chat.turn(&server.model, &format!("question {turn}"), &format!("answer {turn}")).await.summary, None);
        }
        let fold = server.model.next_summary().await;
        assert!(fold.history()[0].contains("#12 AI: answer 6") && !fold.history()[0].contains("question 7"));
        assert_eq!(chat.turn(&server.model, "meanwhile", "fine").await.recent, Vec::from_iter(1..=23));
        fold.finish("- Six answers (#12, #999)");
        until(async || chat.memory().await.written_through == 12).await;

        chat.pin(2).await.ok();
        let version = chat.patch("/memory", json!({"corrections": "It was seven.", "version": 0})).await.ok()["version"].clone();
        chat.patch("/memory", json!({"corrections": "Stale", "version": 0})).await.refused(409, "Someone else");
        let context = chat.turn(&server.model, "next", "done").await;
        let mut layers: Vec<Layer> = context.messages.iter().map(|part| part.layer).collect();
        layers.dedup();
        assert_eq!(layers, [Layer::Instructions, Layer::Summary, Layer::Corrections, Layer::Pinned, Layer::Recent, Layer::Question]);
        assert_eq!((context.recent, context.pinned), (Vec::from_iter(13..=25), vec![2]));
        assert!(context.messages[1].content.ends_with("\n- Six answers (#12)"));
        assert_eq!(chat.context(4).await.recent, [1, 2, 3], "an earlier snapshot stays as it was");

        chat.edit(3, "reworded").await.ok();
        let context = chat.context(26).await;
        assert_eq!((context.messages[1].since, whole(&context).contains("Six answers")), (Some(Since::Deleted), false));
        assert!(server.model.next_summary().await.history()[0].contains("reworded"));
        let memory = chat.memory().await;
        assert_eq!((memory.corrections.as_str(), json!(memory.version), memory.written_through), ("It was seven.", version, 0));
    }

    async fn replies_to_queued_questions_are_present_though_their_questions_are_folded(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.patch("/memory", json!({"folding": {"after": 4, "keep": 1, "unit": "turns"}})).await.ok();
        chat.ask("zq0").await;
        let mut call = server.model.next().await;
        for question in 1..14 {
            chat.ask(&format!("zq{question}")).await;
        }
        for answered in 0..13 {
            call.finish(&format!("zq{answered}a"));
            call = server.model.next().await;
            let prompt = call.history().join("\n");
            assert!((0..=answered).all(|reply| markers(&prompt).any(|marker| marker == format!("zq{reply}a"))), "{prompt}");
        }
    }

    async fn the_model_is_told_of_a_wrong_reply_and_a_snapshot_of_what_changed_second_hand(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.turn(&server.model, "How late?", "Two hours.").await;
        chat.mark(2, Some("wrong")).await.ok();
        chat.write("And why?", false, Some(1)).await;
        let given = chat.turn(&server.model, "Again", "Three.").await;
        assert_eq!(given.messages[2].content, "Two hours.\n[People have marked this message as wrong.]");
        chat.mark(2, None).await.ok();
        assert_eq!(chat.context(5).await, given);
        chat.delete("/messages/1").await.ok();
        assert_eq!(chat.context(5).await.messages[3].since, Some(Since::Edited));
    }

    async fn the_owner_can_compress_at_eighty_and_keep_fifty(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Long", (1..=78).map(|line| format!("line {line}"))).await;
        let folding = |after: i64, keep: i64, unit| chat.patch("/memory", json!({"folding": {"after": after, "keep": keep, "unit": unit}}));
        folding(20, 10, "turns").await.refused(422, "1 to 9 turns");
        folding(i64::MIN, 1, "messages").await.refused(422, "4 to 500");
        folding(80, 50, "messages").await.ok();
        server.model.summarise(|_| Some("Folded".into()));
        assert_eq!(chat.turn(&server.model, "one", "two").await.recent.len(), 79);
        assert_eq!(chat.memory().await.folded_through, 0);
        chat.say("three").await;
        until(async || chat.memory().await.written_through == 31).await;
    }

    async fn an_import_calls_no_model_until_it_is_continued_and_then_one_summary_is_enough(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let chat = ada.import_texts("Old", (1..=10_000).map(|line| format!("This is line {line} of many in all."))).await;
        chat.mark(4321, Some("decision")).await.ok();
        let (fork, context) = (chat.fork(9000).await, chat.context(5000).await);
        assert!(context.reconstructed && context.recent.ends_with(&[4998, 4999]) && whole(&context).contains("line 4321 "));
        assert_eq!(fork.outline("").await.items.len(), 180);
        // Jobs are taken oldest first, so this one's being first shows that the others were not due.
        let other = ada.create().await;
        for _ in 0..21 {
            other.say("elsewhere").await;
        }
        assert!(server.model.next_summary().await.history()[0].contains("elsewhere"));

        let context = chat.turn(&server.model, "And now?", "This.").await;
        assert_eq!((context.folded_through, context.recent.len()), (9990, 11));
        let fold = server.model.next_summary().await;
        assert!(fold.is_fold() && fold.history()[0].contains("#4321 Author (marked as a decision)"));
        fold.refuse(400, overflow());
        let shorter = server.model.next_summary().await;
        assert!(cothread_llm::estimate_tokens(shorter.history()[0]) < 1536);
        shorter.finish("Many lines.");
        until(async || chat.memory().await.written_through == 9992).await;
        assert!(chat.stage_summaries().await.is_empty());
    }

    async fn no_message_is_ever_neither_folded_nor_present(store) {
        let server = Server::start_with(store, &[("COTHREAD_RATE_LIMIT", "off")]).await;
        // A perfect summariser, which often fails.
        let mut failures = StdRng::seed_from_u64(9);
        server.model.summarise(move |call| failures.random_ratio(2, 3).then(|| markers(call.history()[0]).collect::<Vec<_>>().join(" ")));
        let (ada, mut written) = (server.user("Ada").await, 0);
        for seed in 0..3 {
            let (random, chat) = (&mut StdRng::seed_from_u64(seed), ada.create().await);
            chat.patch("/memory", json!({"folding": {"after": 6 + seed * 2, "keep": 2, "unit": "turns"}})).await.ok();
            chat.say("zq").await;
            for step in 0..70 {
                let before = chat.page("limit=1000").await.items;
                let (position, text) = (random.random_range(1..=before.len() as i64), format!("zq{step}"));
                match random.random_range(0..16) {
                    0 => drop(chat.edit(position, &text).await),
                    1 => drop(chat.delete(&format!("/messages/{position}")).await),
                    2 => drop(chat.act(&format!("/messages/{position}/choose")).await),
                    3 if chat.act(&format!("/messages/{position}/retry")).await.status == 204 => {
                        server.model.next().await.finish(&text);
                        chat.settled().await;
                    }
                    3..8 => drop(chat.write(&text, false, random.random_ratio(1, 3).then_some(position)).await),
                    _ => {
                        let context = chat.turn(&server.model, &text, &format!("{text}a")).await;
                        let (prompt, summary) = (whole(&context), context.messages.iter().find(|part| part.layer == Layer::Summary));
                        let usable = || before.iter().filter(|message| !message.deleted && !message.replaced && !message.is_summary());
                        // With so few messages an extract holds them all, so being folded can be checked word for word.
                        let extracted = context.messages.iter().find(|part| part.layer == Layer::Extract).map_or(0, |part| part.content.lines().count());
                        for message in usable() {
                            let folded = message.position <= context.folded_through;
                            assert!(folded || context.recent.contains(&message.position), "seed {seed}, step {step}: {message:?}");
                            assert!(markers(&prompt).any(|marker| marker == message.content) || extracted > 40, "seed {seed}, step {step}: {message:?} {prompt}");
                        }
                        for marker in summary.iter().flat_map(|part| markers(&part.content)) {
                            assert!(usable().any(|message| message.content == marker), "seed {seed}, step {step}: {marker} is gone");
                        }
                        written += usize::from(summary.is_some());
                    }
                }
                // Lets a fold come through, unless the model fails.
                if step % 10 == 9 {
                    until(async || {
                        let memory = chat.memory().await;
                        memory.written_through > 0 && memory.written_through == memory.folded_through || chat.say("zq").await < 0
                    })
                    .await;
                }
            }
        }
        assert!(written > 10, "{written}");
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
