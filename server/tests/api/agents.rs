//! Making agents, and choosing which one answers.

use serde_json::json;

use crate::support::agents::DEFAULT_AGENT;
use crate::support::model::Model;
use crate::support::server::Server;
use crate::support::sharing::each;

on_both_stores! {
    async fn an_agent_is_for_everyone_to_use_and_for_its_owner_and_admins_to_change(store) {
        let server = Server::start(store).await;
        let (ada, bo, admin) = (server.user("Ada").await, server.user("Bo").await, server.admin().await);
        let scout = format!("/agents/{}", ada.make("/agents", json!({"name": "Scout"})).await);
        let listed = bo.get("/agents").await.ok();
        assert_eq!((each(&listed, "owner"), each(&listed, "editable")), (vec![json!(null), json!("Ada")], vec![json!(false); 2]));
        for taken in ["SCOUT", "ada"] {
            bo.post("/agents", json!({"name": taken})).await.refused(409, "is called");
        }
        bo.post("/agents", json!({"name": "Still", "max_steps": 0})).await.refused(422, "steps");
        bo.post("/conversations", json!({"agent_id": "ff"})).await.refused(422, "no agent");
        bo.put(&scout, json!({"name": "Mine"})).await.refused(403, "owner");
        bo.delete(&scout).await.refused(403, "owner");
        assert_eq!(ada.put(&scout, json!({"name": "Scout", "plan": true})).await.ok()["fields"]["plan"], true);
        admin.delete(&scout).await.ok();
        assert_eq!(each(&ada.get("/agents").await.ok(), "id"), [DEFAULT_AGENT]);

        let default = format!("/agents/{DEFAULT_AGENT}");
        ada.put(&default, json!({"name": "Assistant"})).await.refused(403, "admin");
        admin.delete(&default).await.refused(403, "default");
        admin.put(&default, json!({"name": "Assistant", "instructions": "Use metric units."})).await.ok();
        assert!(ada.create().await.told(&server.model, "How far?").await.contains("Use metric units."));
    }

    async fn the_picked_agent_answers_unless_another_is_mentioned(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let scout = ada.make("/agents", json!({"name": "Scout", "instructions": "Say ahoy.", "temperature": 1.5})).await;
        ada.make("/agents", json!({"name": "Data Critic", "instructions": "Find faults.", "tools": []})).await;
        let chat = ada.create().await;
        assert_eq!(chat.patch("/equipment", json!({"agent_id": scout})).await.ok()["agent"]["name"], "Scout");

        for question in ["@data critic, is it right?", "请＠Data Critic看一下"] {
            let call = chat.begin(model, question).await;
            assert!(call.holds("Find faults.") && !call.holds("ahoy") && call.offered().is_empty(), "{question}");
            assert_eq!(chat.conclude(call).await.author.name, "Data Critic");
        }
        let call = chat.begin(model, "And you?").await;
        assert!(call.holds("Say ahoy.") && !call.holds("Find faults.") && call.request["temperature"] == 1.5);
        assert_eq!(chat.conclude(call).await.author.name, "Scout");

        ada.delete(&format!("/agents/{scout}")).await.ok();
        assert_eq!(chat.get("/equipment").await.ok()["agent"]["id"], DEFAULT_AGENT);
        assert!(!chat.told(model, "Still there?").await.contains("ahoy"));
        assert_eq!(chat.message(6).await.author.name, "Scout");
    }

    async fn an_agent_can_have_a_model_of_its_own(store) {
        let server = Server::start(store).await;
        let (admin, other) = (server.admin().await, Model::start().await);
        let provider = |name| json!({"dialect": "openai_compatible", "base_url": other.url, "model": name});
        let small = admin.make("/providers", provider("small")).await;
        admin.make("/providers", provider("large")).await;
        assert_eq!(each(&admin.get("/models").await.ok(), "name"), ["large", "small"]);
        let chat = admin.create_with_new(json!({"name": "Quick", "provider_id": small})).await;
        let call = chat.begin(&other, "Hello").await;
        assert_eq!(call.request["model"], "small");
        assert_eq!(chat.conclude(call).await.model.as_deref(), Some("small"));
    }
}
