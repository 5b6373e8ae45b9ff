//! What a knowledge document holds, and who reads it.

use cothread_app::wire::SummaryState;
use serde_json::json;

use crate::support::documents::BACKFILL;
use crate::support::server::Server;

#[track_caller]
pub fn assert_in_order(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("{piece:?} is missing or early in:\n{text}")).1;
    }
}

on_both_stores! {
    async fn archiving_gives_the_summary_then_what_was_verified_and_nothing_wrong(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let chat = ada.import_texts("Backfill", BACKFILL).await;
        let decision = chat.say("We go with a second region.").await;
        for (position, mark) in [(6, "verified"), (4, "wrong"), (decision, "decision")] {
            chat.mark(position, Some(mark)).await.ok();
        }
        chat.archive().await;
        let listed = &ada.get("/documents").await.ok()["items"];
        assert_eq!((&listed[0]["conversation_id"], &listed[0]["title"]), (&json!(chat.id), &json!("Backfill")));
        let (first, link) = (chat.document().await, |position: i64| format!("](/c/{}/m/{position})", chat.id));
        assert_eq!(first.source.unwrap().summary, SummaryState::Pending);
        let (settled, others) = ("## Verified answers and decisions", "## Questions and answers");
        assert_in_order(&first.content, &["## Summary", settled, "logs kept?", "heron", "**Verified**", &link(5), &link(6)]);
        assert_in_order(&first.content, &[settled, "second region", "**Decision**", &link(9), others, "walrus", &link(2)]);
        assert!(!first.content.contains("Wait three hours") && !first.content.contains("### Thanks"), "{}", first.content);
        assert!(first.html.unwrap().contains(&format!("href=\"/c/{}/m/6\"", chat.id)));

        let call = server.model.next_summary().await;
        assert!(call.holds("walrus") && !call.holds("Wait three hours"));
        call.finish("# A title\n**Goal**\n- Mend the backfill. #1 #77");
        let written = chat.summed_up().await;
        assert_in_order(&written.content, &["## Summary\n\n#### A title", "- Mend the backfill. [#1", &link(1), settled]);
        assert_eq!(written.content.split_once(settled).unwrap().1, first.content.split_once(settled).unwrap().1);
        assert_eq!(chat.build().await, written.content);
        assert_eq!(chat.document().await.source.unwrap().summary, SummaryState::Written);

        chat.patch("/memory", json!({"corrections": "It was an otter."})).await.ok();
        assert_in_order(&chat.document().await.content, &["Mend the backfill", "## Corrections\n\nIt was an otter.", settled]);
        chat.patch("/memory", json!({"corrections": ""})).await.ok();
        assert_eq!(chat.document().await.content, written.content);
    }

    async fn people_answer_each_other_in_their_language_and_a_long_history_stays_bounded(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.create().await;
        chat.say("补数任务为什么失败了？").await;
        chat.add(&bo).await.say("上游分区晚到了两个小时。\n# 细节\n```sh\n# 没写完").await;
        assert_in_order(&chat.build().await, &["## 摘要", "## 问答", "### 补数任务为什么失败了？", "#### 细节", "\n# 没写完\n```", "[#2 Bo]"]);

        let talk = (0..3000).map(|at| format!("Is step {at} safe? {}", "It says a great deal. ".repeat(at % 2 * 400)));
        let long = ada.import_texts("Long", talk).await;
        long.mark(1502, Some("verified")).await.ok();
        let text = long.build().await;
        assert!(text.len() < 70_000 && text.matches("\n### ").count() == 21, "{}", text.len());
        assert_in_order(&text, &["## Verified", "Is step 1500 safe?", "/m/1502)", "## Questions"]);
    }

    async fn it_is_read_by_the_conversations_readers_until_it_is_published(store) {
        let server = Server::start(store).await;
        let (ada, bo, cy) = (server.user("Ada").await, server.user("Bo").await, server.user("Cy").await);
        let chat = ada.import_texts("Backfill", BACKFILL).await;
        let (his, hers) = (chat.add(&bo).await, chat.excerpt(json!({"positions": [1]})).await.join(&cy).await);
        let guest = chat.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await;
        let outsider = ada.create().await.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Vi").await;
        his.build().await;
        ada.indexed().await;
        let readers = async || {
            let mut readers = Vec::new();
            for person in [&bo, &guest.client, &cy, &outsider.client] {
                let reads = person.chat(&chat.id).try_document().await.status == 200;
                assert_eq!([person.library("").await.len(), person.library("q=walrus").await.len()], [usize::from(reads); 2]);
                readers.push(reads);
            }
            readers
        };
        assert_eq!(readers().await, [true, true, false, false]);
        his.publish(true).await.refused(403, "owner");
        chat.publish(true).await.ok();
        assert_eq!(readers().await, [true, true, true, false]);

        let public = hers.document().await;
        assert!(public.source.is_none() && public.content.contains("walrus") && !public.content.contains("/c/"));
        assert!(!public.html.unwrap().contains("href"));
        assert_eq!([hers.get("/messages/2").await.status, hers.get("/texts/document").await.status], [404, 403]);
        hers.publish(false).await.refused(403, "owner");

        chat.delete("").await.ok();
        assert_eq!(readers().await, [false; 4]);
        ada.post(&format!("/trash/{}/restore", chat.id), json!({})).await.ok();
        assert_eq!(readers().await, [true, false, true, false]);
        chat.publish(false).await.ok();
        chat.delete(&format!("/members/{}", bo.id().await)).await.ok();
        assert_eq!(readers().await, [false; 4]);
    }

    async fn a_published_document_gains_nothing_until_its_owner_rebuilds_it(store) {
        let server = Server::start(store).await;
        let (ada, bo, cy) = (server.user("Ada").await, server.user("Bo").await, server.user("Cy").await);
        let chat = ada.backfill(&server.model).await;
        let (his, public) = (chat.add(&bo).await, cy.chat(&chat.id));
        chat.build().await;
        let late = server.model.next_summary().await;
        chat.publish(true).await.ok();
        late.finish("- An unseen narwhal. #1");

        let secret = chat.say("We decided to buy the narwhal company.").await;
        chat.mark(secret, Some("decision")).await.ok();
        chat.edit(1, "Why did the narwhal backfill fail?").await.ok();
        chat.patch("/memory", json!({"corrections": "It was a narwhal."})).await.ok();
        chat.patch("", json!({"title": "Narwhal", "archived": true})).await.ok();
        assert_eq!(ada.post("/document-builds", json!({})).await.ok()["total"], 0);
        his.act("/document").await.refused(403, "only the owner");
        // Summaries are written one at a time, so the late one has been dealt with when this is asked for.
        ada.import_texts("Next", BACKFILL).await.build().await;
        server.model.next_summary().await;
        ada.indexed().await;
        let seen = public.try_document().await.ok().to_string().to_lowercase();
        assert!(!seen.contains("narwhal") && !seen.contains("nightly") && seen.contains("heron"), "{seen}");
        assert_eq!((cy.library("").await, cy.library("q=narwhal").await), (vec![json!("Backfill")], vec![]));

        assert!(chat.document().await.source.unwrap().outdated);
        chat.build().await;
        let rebuilt = public.document().await;
        assert!(rebuilt.title == "Narwhal" && rebuilt.content.contains("narwhal company"));

        // An automatic title is a message's words.
        let untitled = ada.create().await;
        untitled.say("The ocelot password is 1234").await;
        untitled.build().await;
        untitled.publish(true).await.ok();
        untitled.delete("/messages/1").await.ok();
        assert!(!cy.get("/documents").await.ok().to_string().contains("ocelot"));
    }

    async fn many_are_built_in_the_background(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let mut chats = Vec::new();
        for title in ["A", "B", "C"] {
            chats.push(ada.import_texts(title, BACKFILL).await);
        }
        let (_empty, others) = (ada.create().await, bo.import_texts("His", BACKFILL).await);
        chats[1].patch("", json!({"tags": ["Data"]})).await.ok();
        let request = async |choice| ada.post("/document-builds", choice).await;
        assert_eq!(request(json!({"conversation_ids": [chats[0].id, others.id]})).await.status, 404);
        request(json!({"conversation_ids": vec![&chats[0].id; 1001]})).await.refused(422, "the limit is 1000");
        others.add(&ada).await;
        others.patch("", json!({"locked": true})).await.ok();
        for (choice, asked, made) in [(json!({"conversation_ids": [chats[0].id]}), 1, 1), (json!({"tag": "data"}), 1, 2), (json!({}), 3, 3)] {
            assert_eq!(request(choice).await.ok(), json!({"done": 0, "total": asked}));
            ada.built().await;
            assert_eq!(ada.library("").await.len(), made);
        }
        let first = ada.get("/documents?limit=2").await.ok();
        assert_eq!(ada.library("limit=2").await, ["C", "B"]);
        assert_eq!(ada.library(&format!("before={}", first["next"].as_str().unwrap())).await, ["A"]);
    }
}
