//! Questions that keep coming up.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::clock::{Clock, DAY};
use crate::support::server::Server;
use crate::todos::told;

const VPN: [&str; 4] = [
    "How do I reset my VPN password?",
    "hi, how can i reset the vpn password",
    "How to reset a VPN password?",
    "Anyone know how to reset VPN passwords?",
];

/// Each open todo's assignee and count.
async fn seen_by(person: &Client) -> Vec<String> {
    person.todos("").await.iter().map(|todo| format!("{} {}", todo.assignee.name, todo.count)).collect()
}

fn rules(times: u32, days: u32, responsible: Value) -> Value {
    json!({"enabled": true, "times": times, "days": days, "responsible": responsible})
}

on_both_stores! {
    async fn a_todo_is_made_once_for_three_askings_within_the_period(store) {
        let (mut server, mut clock) = Clock::start(store, &[]).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let (first, second) = (bo.create_open().await, ada.create_open().await);
        first.say(VPN[0]).await;
        clock.advance(31 * DAY);
        first.say(VPN[1]).await;
        second.say(VPN[2]).await;
        first.say("How do I reset my email password?").await;
        for text in ["Hi, how are you?", "continue", "可以继续吗？", "你好"].repeat(3) {
            first.say(text).await;
        }
        bo.examined().await;
        assert!(seen_by(&ada).await.is_empty());

        server.stop(Signal::KILL).await;
        server.run().await;
        second.say(VPN[3]).await;
        bo.examined().await;
        assert_eq!(seen_by(&bo).await, ["Ada 4"]);
        assert_eq!(told(&ada).await, [format!("Cothread: {}", VPN[3])]);
        let path = format!("/todos/{}", ada.todos("").await[0].id);
        let todo = bo.get(&path).await.ok();
        let link = |it: &Value| (it["conversation_id"] == first.id, it["position"].as_i64().unwrap());
        let links: Vec<_> = todo["occurrences"].as_array().unwrap().iter().map(link).collect();
        assert_eq!((&todo["title"], links), (&json!(VPN[0]), vec![(true, 1), (true, 2), (false, 1), (false, 2)]));

        ada.patch(&path, json!({"done": true})).await.ok();
        clock.advance(100 * DAY);
        for text in VPN {
            first.say(text).await;
        }
        bo.examined().await;
        assert!(seen_by(&ada).await.is_empty() && told(&bo).await.is_empty());
        assert_eq!(ada.get(&path).await.ok()["count"], 8);
    }

    async fn the_rules_set_the_count_and_who_is_responsible(store) {
        let server = Server::start(store).await;
        let (admin, ada, cy) = (server.admin().await, server.user("Ada").await, server.user("Cy").await);
        let cy_for = |tag: &str| json!({"tag": tag, "name": "cy"});
        admin.put("/todo-rules", rules(1, 30, json!([]))).await.refused(422, "from 2 to 20");
        admin.put("/todo-rules", rules(2, 30, json!([{"tag": "it", "name": "Zed"}]))).await.refused(422, "Zed");
        admin.put("/todo-rules", rules(2, 30, json!([cy_for("it"), cy_for("#IT")]))).await.refused(422, "Only one");
        assert_eq!(admin.get("/todo-rules").await.ok(), rules(3, 30, json!([])));
        let saved = admin.put("/todo-rules", rules(2, 7, json!([cy_for("#IT")]))).await.ok();
        assert_eq!(saved, rules(2, 7, json!([{"tag": "IT", "name": "Cy"}])));

        let (open, private) = (ada.create_open().await, ada.create().await);
        for (chat, question) in [(&open, "怎么申请测试环境的权限？"), (&private, "Where are the salary bands?")] {
            chat.patch("", json!({"tags": ["it"]})).await.ok();
            chat.say(question).await;
            chat.say(&question.replace("怎么", "请问如何")).await;
            admin.examined().await;
        }
        assert_eq!(seen_by(&ada).await, ["Ada 2", "Cy 2"]);
        assert_eq!((seen_by(&cy).await.len(), told(&cy).await.len()), (1, 1));
        open.todo("Order a cable").await;
        assert_eq!(seen_by(&cy).await, ["Cy 1", "Cy 2"]);
    }

    async fn nobody_learns_of_a_question_that_they_cannot_read(store) {
        let server = Server::start(store).await;
        let (ada, bo, cy) = (server.user("Ada").await, server.user("Bo").await, server.user("Cy").await);
        let (adas, bos, open) = (ada.create().await, bo.create().await, cy.create_open().await);
        for chat in [&adas, &bos, &open] {
            chat.say(VPN[0]).await;
        }
        cy.examined().await;
        for person in [&ada, &bo, &cy] {
            assert!(seen_by(person).await.is_empty() && told(person).await.is_empty());
        }

        adas.say(VPN[1]).await;
        cy.examined().await;
        assert_eq!(seen_by(&ada).await, ["Ada 3"]);
        let path = format!("/todos/{}", ada.todos("").await[0].id);
        for person in [&bo, &cy] {
            assert!(seen_by(person).await.is_empty());
            person.get(&path).await.refused(404, "exist");
            ada.patch(&path, json!({"assignee_id": person.id().await})).await.refused(422, "who can read");
        }
        // Bo gets what he would have got if Ada had never asked.
        bos.say(VPN[2]).await;
        cy.examined().await;
        assert_eq!([seen_by(&ada).await, seen_by(&bo).await, seen_by(&cy).await], [vec!["Ada 3"], vec!["Bo 3"], vec![]]);
    }

    async fn edits_deletions_and_lost_access_reach_a_recurring_todo(store) {
        let server = Server::start(store).await;
        let (ada, bo, cy) = (server.user("Ada").await, server.user("Bo").await, server.user("Cy").await);
        let (one, other) = (ada.create().await, ada.create().await);
        one.add(&bo).await;
        other.add(&bo).await;
        for (chat, text) in [(&one, VPN[0]), (&other, VPN[1]), (&other, VPN[2])] {
            chat.say(text).await;
        }
        cy.examined().await;
        let id = bo.todos("").await[0].id.clone();
        ada.patch(&format!("/todos/{id}"), json!({"assignee_id": bo.id().await})).await.ok();
        other.edit(2, "Never mind").await.ok();
        assert_eq!((seen_by(&bo).await, told(&bo).await), (vec!["Bo 2".into()], vec![format!("Ada: {}", VPN[1])]));
        // Seeing it would tell a newcomer that there was a third.
        one.add(&cy).await;
        other.add(&cy).await;
        assert!(seen_by(&cy).await.is_empty());
        other.edit(2, VPN[3]).await.ok();
        cy.examined().await;
        assert_eq!(seen_by(&cy).await, ["Bo 3"]);

        one.delete(&format!("/members/{}", bo.id().await)).await.ok();
        let left = &bo.todos("").await[0];
        assert_eq!((left.count, left.title.as_str()), (2, VPN[1]));
        other.delete("/messages/1").await.ok();
        other.delete("/messages/2").await.ok();
        assert!(seen_by(&bo).await.is_empty() && told(&bo).await.is_empty());
        assert_eq!(seen_by(&ada).await, ["Bo 1"]);
        one.purge().await;
        ada.get(&format!("/todos/{id}")).await.refused(404, "exist");
    }

    async fn imports_and_forks_make_no_todos(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        ada.import_texts("Old", [VPN[0]; 20]).await;
        let chat = ada.create().await;
        chat.say(VPN[0]).await;
        chat.say(VPN[1]).await;
        chat.fork(2).await;
        ada.examined().await;
        assert!(seen_by(&ada).await.is_empty());
    }

    async fn with_the_model_other_words_and_languages_count(store) {
        let server = Server::start_with(store, &[("COTHREAD_EMBEDDING_MODEL", "")]).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.create_open().await;
        let texts = [
            "When is the next release?",
            "What was the revenue in 2022?",
            "下一个版本什么时候发布？",
            "What was the revenue in 2023?",
            "What was the revenue in 2024?",
            "What's the date of the next release?",
        ];
        for (text, person) in texts.iter().zip([&ada, &bo].into_iter().cycle()) {
            person.chat(&chat.id).say(text).await;
        }
        bo.examined().await;
        assert_eq!(seen_by(&bo).await, ["Ada 3"]);
        assert_eq!(bo.todos("").await[0].title, texts[0]);
    }
}
