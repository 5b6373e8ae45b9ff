//! Stage summaries and catching up.

use cothread_app::wire::{CatchUp, Event};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::client::{Chat, until};
use crate::support::server::Server;

async fn fill(chat: &Chat, through: i64, filler: &str) {
    while chat.say(filler).await < through {}
}

async fn catch_up(chat: &Chat, asked: Value) -> CatchUp {
    serde_json::from_value(chat.post("/catch-up", asked).await.ok()).unwrap()
}

on_both_stores! {
    async fn every_fifty_messages_a_stage_is_summed_up_for_collaborators_alone(store) {
        let server = Server::start(store).await;
        server.model.summarise(|call| {
            let text = call.history()[0];
            assert!(!text.contains("An annotation") && !text.contains("Fifty") || call.is_fold());
            Some(format!("# Fifty lines\n- Ticket #4521 is fixed #2 #777\n- {}", text.contains("The last answer")))
        });
        let chat = server.user("Ada").await.create().await;
        chat.say("About ticket #4521").await;
        chat.annotate(1, json!({"content": "An annotation"})).await;
        let live = chat.excerpt(json!({"live": true})).await;
        fill(&chat, 49, "filler").await;
        chat.turn(&server.model, "The last question", "The last answer").await;
        until(async || !chat.stage_summaries().await.is_empty()).await;
        assert_eq!(chat.message(52).await.content, "### Fifty lines\n\n- Ticket #4521 is fixed #2\n- true");
        let outline = chat.outline("").await.items;
        assert_eq!((outline[0].title.as_str(), outline[0].summary), ("Fifty lines", Some(52)));

        assert!(!chat.turn(&server.model, "More", "Yes").await.recent.contains(&52));
        chat.pin(52).await.refused(409, "can be pinned");
        for link in [live, chat.excerpt(json!({})).await] {
            assert_eq!(link.texts().await.len(), 53);
        }
        fill(&chat, 100, "filler").await;
        until(async || chat.stage_summaries().await.len() == 2).await;
    }

    async fn with_no_capable_model_a_stage_is_an_extract_in_its_language(store) {
        let server = Server::start_with(store, &[("COTHREAD_MODEL_URL", ""), ("COTHREAD_MODEL", "")]).await;
        let chat = server.user("Ada").await.create().await;
        for text in ["昨晚的补数任务又失败了，需要排查。", "看了日志。我们决定把窗口放宽到三小时。", "不对，分区是晚了四小时。"] {
            chat.say(text).await;
        }
        fill(&chat, 49, "好").await;
        chat.say("要不要加告警？").await;
        until(async || !chat.stage_summaries().await.is_empty()).await;
        let text = chat.message(51).await.content;
        assert!(text.starts_with("**讨论内容**\n\n- #1 Ada: 昨晚的补数任务又失败了，需要排查。\n\n"), "{text}");
        let rest = "**结论**\n\n- #3 Ada: 不对，分区是晚了四小时。\n\n**决定**\n\n- #2 Ada: 我们决定把窗口放宽到三小时。\n\n**待解决的问题**\n\n- #50 Ada: 要不要加告警？";
        assert!(text.ends_with(rest), "{text}");
        assert!(chat.memory().await.summary.starts_with("- #1 Ada: 昨晚"));
    }

    async fn a_deletion_reaches_every_summary_and_one_that_is_being_written(store) {
        let mut server = Server::start_with(store, &[("COTHREAD_RATE_LIMIT", "off")]).await;
        let ada = server.user("Ada").await;
        let chat = ada.create().await;
        chat.say("We decided that the password is zqwalrus.").await;
        let doomed = chat.say("The spare is zqheron.").await;
        fill(&chat, 50, "Some filler that is long enough to quote.").await;
        let overtaken = server.model.next_summary().await;
        chat.delete(&format!("/messages/{doomed}")).await.ok();
        overtaken.finish("zqheron");
        server.model.summarise(|call| Some(format!("# About {0}\n- {0}", if call.history()[0].contains("zqwalrus") { "zqwalrus" } else { "nothing" })));
        until(async || !chat.stage_summaries().await.is_empty() && chat.memory().await.summary.contains("zqwalrus")).await;
        chat.send(json!({"content": "Quoted", "quote": {"position": 51}})).await.ok();
        assert!(chat.turn(&server.model, "Go on", "Yes").await.summary.unwrap().contains("zqwalrus"));
        let fork = chat.fork(54).await;

        chat.delete("/messages/1").await.ok();
        for (chat, path) in [&chat, &fork].into_iter().flat_map(|chat| ["/messages", "/memory", "/outline", "/messages/54/context?reconstruct=true"].map(|path| (chat, path))) {
            assert!(!chat.get(path).await.ok().to_string().contains("zq"), "{path}");
        }
        until(async || chat.message(51).await.content.contains("nothing") && chat.memory().await.summary.contains("nothing")).await;
        assert!(fork.message(51).await.content.starts_with("**Discussed**"), "nobody has continued the fork");
        ada.indexed().await;
        assert_eq!(ada.search(&[("q", "zqwalrus")]).await.ok()["items"], json!([]));
        assert!(server.stop(Signal::TERM).await);
        let database = std::fs::read(server.folder.path().join("cothread.db")).unwrap_or_default();
        assert!(!["zqwalrus", "zqheron"].iter().any(|word| String::from_utf8_lossy(&database).contains(word)));
    }

    async fn a_stage_that_the_model_failed_is_an_extract_until_it_recovers(store) {
        let server = Server::start(store).await;
        let mut failed = false;
        server.model.summarise(move |call| (call.is_fold() || std::mem::replace(&mut failed, true)).then(|| "Written".into()));
        let chat = server.user("Ada").await.create().await;
        let mut events = chat.events("").await;
        fill(&chat, 50, "Some filler that is long enough to quote.").await;
        let seen = events.through(|event| matches!(event, Event::Message(message) if message.is_summary())).await;
        assert!(json!(seen.last()).to_string().contains("**Discussed**"));
        fill(&chat, 72, "More").await;
        until(async || chat.message(51).await.content == "Written").await;
    }

    async fn a_summary_that_a_crash_cut_off_is_written_once(store) {
        let mut server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        fill(&chat, 50, "filler").await;
        let _cut_off = server.model.next_summary().await;
        server.stop(Signal::KILL).await;
        server.model.summarise(|_| Some("Again".into()));
        server.run().await;
        until(async || !chat.stage_summaries().await.is_empty() && chat.memory().await.written_through == 35).await;
        assert_eq!(chat.page("limit=1").await.last_position, 51);
    }

    async fn catching_up_starts_where_the_reader_left_off_and_is_for_them_alone(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let bo = chat.add(&server.user("Bo").await).await;
        chat.say("This was read already.").await;
        bo.patch("/bookmark", json!({"read_position": 1})).await.ok();
        assert_eq!(catch_up(&bo, json!({})).await.text, "");
        chat.say("We decided to wait three hours.").await;
        chat.say("The window is fixed at nine hours for good.").await;
        chat.mark(3, Some("wrong")).await.ok();
        let cursor = chat.page("limit=1").await.cursor;

        let answer = async {
            let call = server.model.next_summary().await;
            assert_eq!(call.history(), ["<messages>\n#2 Ada: We decided to wait three hours.\n</messages>"]);
            call.finish("- Three hours #2 #1");
        };
        let written = tokio::join!(catch_up(&bo, json!({})), answer).0;
        assert_eq!(written, CatchUp { text: "- Three hours #2".into(), first: 2, last: 3, extract: false });
        assert_eq!(chat.page("limit=1").await.cursor, cursor);

        let refuse = async { server.model.next_summary().await.refuse(500, json!({})) };
        let extract = tokio::join!(catch_up(&bo, json!({})), refuse).0;
        assert_eq!((extract.extract, extract.text.as_str()), (true, "**Decisions**\n\n- #2 Ada: We decided to wait three hours."));
        let overtake = async {
            let call = server.model.next_summary().await;
            chat.delete("/messages/2").await.ok();
            call.finish("- Three hours #2");
        };
        assert_eq!(tokio::join!(catch_up(&bo, json!({})), overtake).0.text, "");
        bo.post("/catch-up", json!({"after": 9})).await.refused(422, "from 0 to 3");
    }
}
