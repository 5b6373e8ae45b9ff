//! Todos that people make from messages.

use serde_json::json;

use crate::support::client::{Client, text};
use crate::support::server::Server;
use crate::support::sharing::each;

/// Who gave each todo in the inbox, and its snippet.
pub async fn told(person: &Client) -> Vec<String> {
    let inbox = person.get("/inbox").await.ok();
    let notices = inbox["items"].as_array().unwrap().iter().filter(|notice| notice["kind"] == "todo");
    notices.map(|notice| format!("{}: {}", text(&notice["actor"]["name"]), text(&notice["snippet"]))).collect()
}

on_both_stores! {
    async fn a_todo_is_made_from_a_message_reassigned_and_done(store) {
        let server = Server::start(store).await;
        let (ada, cy) = (server.user("Ada").await.create().await, server.user("Cy").await);
        let bo = ada.add(&server.user("Bo").await).await;
        ada.say("The **runbook** is out of date").await;
        bo.post("/messages/1/todo", json!({"assignee_id": cy.id().await})).await.refused(422, "who can read");
        bo.post("/messages/1/todo", json!({"note": "x".repeat(501)})).await.refused(422, "limit is 500");
        bo.act("/messages/2/todo").await.refused(404, "exist");
        let made = bo.post("/messages/1/todo", json!({"note": "Update it"})).await.ok();
        assert_eq!([&made["title"], &made["note"]], ["The runbook is out of date", "Update it"]);
        assert_eq!([&made["made_by"]["name"], &made["assignee"]["name"]], ["Bo", "Ada"]);
        ada.act("/messages/1/todo").await.refused(409, "open todo");
        assert_eq!(told(&ada.client).await, ["Bo: The runbook is out of date"]);

        let path = format!("/todos/{}", text(&made["id"]));
        assert_eq!(each(&ada.client.get(&format!("{path}/people")).await.ok(), "name"), ["Ada", "Bo"]);
        for refused in [cy.get(&path).await, cy.patch(&path, json!({"done": true})).await] {
            refused.refused(404, "exist");
        }
        ada.client.patch(&path, json!({"assignee_id": cy.id().await, "done": true})).await.refused(422, "who can read");
        assert_eq!(ada.client.todos("mine=true").await.len(), 1);
        ada.client.patch(&path, json!({"assignee_id": bo.client.id().await})).await.ok();
        assert!(ada.client.todos("mine=true").await.is_empty() && told(&ada.client).await.is_empty());
        assert_eq!(told(&bo.client).await, ["Ada: The runbook is out of date"]);

        bo.client.patch(&path, json!({"done": true})).await.ok();
        assert!(ada.client.todos("").await.is_empty());
        assert!(ada.client.todos("done=true").await[0].done);
        assert_eq!(bo.client.get("/inbox").await.ok()["items"][0]["seen"], true);
        ada.client.patch(&path, json!({"done": false})).await.ok();
        assert_eq!(bo.client.todos("mine=true").await.len(), 1);
    }

    async fn a_todo_follows_its_message_and_the_access_to_it(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await.create().await, server.user("Bo").await);
        ada.add(&bo).await;
        let guest = ada.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await;
        guest.todo("A guest's wish").await;
        ada.say("The zqsecret plan").await;
        ada.post("/messages/2/todo", json!({"assignee_id": bo.id().await, "note": "On zqsecret"})).await.ok();
        ada.edit(2, "The plan").await.ok();
        assert_eq!(bo.todos("mine=true").await[0].title, "The plan");
        assert_eq!(told(&bo).await, ["Ada: The plan"]);

        ada.delete(&format!("/members/{}", bo.id().await)).await.ok();
        assert!(bo.todos("").await.is_empty() && told(&bo).await.is_empty());
        ada.add(&bo).await;
        ada.delete("/messages/2").await.ok();
        assert!(bo.todos("mine=true").await.is_empty() && told(&bo).await.is_empty());
        ada.act("/messages/2/todo").await.refused(409, "deleted");

        ada.delete("").await.ok();
        assert!(ada.client.todos("").await.is_empty() && told(&ada.client).await.is_empty());
        ada.client.post(&format!("/trash/{}/restore", ada.id), json!({})).await.ok();
        assert_eq!(ada.client.todos("").await[0].title, "A guest's wish");
        ada.purge().await;
        // It would fail on any row.
        server.execute("UPDATE todos SET needed = NULL").await;
    }

    async fn todos_come_in_pages(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await.create().await, server.user("Bo").await.create().await);
        let mut made = Vec::new();
        for number in 0..5 {
            made.insert(0, ada.todo(&format!("Task {number}")).await);
            bo.todo("Private").await;
        }
        let (mut listed, mut query) = (Vec::new(), String::new());
        loop {
            let page = ada.client.get(&format!("/todos?limit=2{query}")).await.ok();
            listed.extend(each(&page, "id"));
            let Some(next) = page["next"].as_str() else { break };
            query = format!("&before={next}");
        }
        assert_eq!(listed, made);
        ada.client.get("/todos?before=nonsense").await.refused(422, "`before`");
    }
}
