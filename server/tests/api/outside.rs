//! What a turn draws from other conversations, by search or from memory, reaches only those who can read it there.

use cothread_app::wire::Layer;
use serde_json::json;

use crate::support::client::{Chat, Client, text, until};
use crate::support::model::Model;
use crate::support::server::Server;
use crate::support::sharing::each;

async fn finds(chat: &Chat, model: &Model) -> bool {
    chat.try_tool(model, "search_history", json!({"query": "vault code"})).await.1.contains("zqtusk")
}

/// Whether the model is told the team's fact, and Ada's own.
async fn remembers(chat: &Chat, model: &Model) -> (bool, bool) {
    let told = chat.told(model, "When does the export run, and what do I drink?").await;
    (told.contains("zqdawn"), told.contains("zqtea"))
}

/// Ends a conversation of Ada's, from which an agent learns two things. Returns the agent's id too.
async fn taught(ada: &Client, model: &Model) -> (Chat, String) {
    let agent = ada.make("/agents", json!({"name": "Keeper", "memory": true})).await;
    let source = ada.create_with(&agent).await;
    source.say("The export runs early.").await;
    source.say("I drink tea.").await;
    source.act("/end").await.ok();
    let lesson = model.next().await;
    assert!(lesson.holds("The export runs early."));
    lesson.finish("team #1: The export runs at zqdawn.\npersonal #2: Ada drinks zqtea.\nteam #9: Nobody said this.");
    until(async || !learnt(ada, &agent).await.is_empty()).await;
    (source, agent)
}

async fn learnt(person: &Client, agent: &str) -> Vec<String> {
    let listed = person.get(&format!("/agents/{agent}/learnings")).await.ok();
    let mut texts: Vec<_> = each(&listed, "text").iter().map(text).collect();
    texts.sort();
    texts
}

on_both_stores! {
    async fn history_is_searched_only_where_every_reader_could_look(store) {
        let server = Server::start(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        let source = ada.import_texts("Vault", ["The vault code is zqtusk."]).await;
        ada.indexed().await;
        let (shared, linked, open) = (ada.create().await, ada.create().await, ada.create().await);
        let his_side = shared.add(&bo).await;
        linked.link(json!({"role": "collaborator", "anonymous": true})).await;
        open.patch("", json!({"workspace": true})).await.ok();
        assert!(finds(&ada.create().await, model).await);
        let with_his_agent = ada.create_with(&bo.make("/agents", json!({"name": "Scout"})).await).await;
        for chat in [&bo.create().await, &shared, &his_side, &linked, &open, &with_his_agent] {
            assert!(!finds(chat, model).await);
        }
        source.add(&bo).await;
        assert!(finds(&his_side, model).await && !finds(&linked, model).await && !finds(&open, model).await);
    }

    async fn what_a_search_found_is_kept_from_someone_who_joins_later(store) {
        let server = Server::start(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        let source = ada.import_texts("Vault", ["The vault code is zqtusk."]).await;
        ada.indexed().await;
        let chat = ada.create().await;
        assert!(finds(&chat, model).await && chat.tool_call(2, 0).await.output.unwrap().contains("zqtusk"));
        assert!(chat.told(model, "Again?").await.contains("zqtusk"));
        assert_eq!(chat.get("/outside-replies").await.ok()["items"][0], 2);

        let his_side = chat.add(&bo).await;
        let fork = his_side.fork(4).await;
        ada.indexed().await;
        assert_eq!(bo.search(&[("q", "zqtusk")]).await.ok()["items"], json!([]));
        let seen = [
            his_side.all_about(2).await,
            json!(his_side.context(4).await).to_string(),
            json!(fork.tool_call(2, 0).await).to_string(),
            chat.told(model, "Again?").await,
            fork.told(model, "Again?").await,
        ];
        assert_eq!(seen.iter().position(|bytes| bytes.contains("zqtusk")), None);
        source.delete("/messages/1").await.ok();
        assert!(!chat.all_about(2).await.contains("zqtusk"));
    }

    async fn what_an_agent_learns_stays_with_the_readers_of_its_source(store) {
        let server = Server::start(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        let (source, agent) = taught(&ada, model).await;
        assert_eq!(learnt(&ada, &agent).await, ["Ada drinks zqtea.", "The export runs at zqdawn."]);
        assert_eq!(learnt(&bo, &agent).await, [""; 0]);
        let (hers, his) = (ada.create_with(&agent).await, bo.create_with(&agent).await);
        assert_eq!((remembers(&hers, model).await, remembers(&his, model).await), ((true, true), (false, false)));
        assert_eq!(remembers(&ada.create().await, model).await, (false, false), "another agent");
        assert!(hers.context(2).await.messages.iter().any(|part| part.layer == Layer::Learnt && part.content.contains("zqtea")));
        assert_eq!(hers.get("/outside-replies").await.ok()["items"], json!([2]));

        let his_side = hers.add(&bo).await;
        assert!(!json!(his_side.context(2).await).to_string().contains("zq"));
        assert_eq!(remembers(&hers, model).await, (false, false));
        source.add(&bo).await;
        assert_eq!((remembers(&hers, model).await, remembers(&his, model).await), ((true, false), (true, false)));
        assert!(!json!(his_side.context(2).await).to_string().contains("zqtea"));
        assert_eq!(learnt(&bo, &agent).await, ["The export runs at zqdawn."]);
    }

    async fn a_learning_can_be_corrected_and_deleted_and_goes_with_its_source(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let (source, agent) = taught(&ada, model).await;
        let listed = ada.get(&format!("/agents/{agent}/learnings")).await.ok();
        let personal = listed["items"].as_array().unwrap().iter().find(|item| item["personal"] == true).unwrap();
        assert_eq!((text(&personal["conversation_id"]), &personal["position"]), (source.id.clone(), &json!(2)));
        let (path, chat) = (format!("/learnings/{}", text(&personal["id"])), ada.create_with(&agent).await);
        ada.patch(&path, json!({"text": "Ada drinks zqcocoa."})).await.ok();
        let told = chat.told(model, "When does the export run, and what do I drink?").await;
        assert!(told.contains("zqcocoa") && told.contains("zqdawn") && !told.contains("zqtea"));
        ada.delete(&path).await.ok();
        source.edit(1, "The export is off.").await.ok();
        assert_eq!(learnt(&ada, &agent).await, [""; 0]);
        assert!(!json!(chat.context(2).await).to_string().contains("zq"));

        // Half an hour passes.
        server.execute("UPDATE conversations SET updated_at = updated_at - 1800000; UPDATE lessons SET due = due - 1800000").await;
        model.next().await.finish("team #1: Ada asks about exports.");
        until(async || learnt(&ada, &agent).await == ["Ada asks about exports."]).await;
    }

    async fn a_teammates_agent_answers_only_when_addressed_and_searches_only_what_they_can_read(store) {
        let server = Server::start(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        let his = bo.make("/agents", json!({"name": "media", "instructions": "Say ahoy."})).await;
        ada.make("/agents", json!({"name": "import", "instructions": "Say ahoy."})).await;
        let chat = ada.create().await;
        for question in ["Why does @media print fail?", "And `@import x`?", "> @import it\nWhy?", "```\n@import x\n```"] {
            assert!(!chat.told(model, question).await.contains("ahoy"), "{question}");
        }
        assert!(chat.told(model, "@media hello").await.contains("ahoy"));

        let source = ada.create().await;
        source.say("The vault code is zqtusk.").await;
        until(async || ada.get("/status").await.ok()["index_pending"] == 0).await;
        assert!(finds(&ada.create().await, model).await && !finds(&ada.create_with(&his).await, model).await);
        source.add(&bo).await;
        assert!(finds(&ada.create_with(&his).await, model).await);
    }
}
