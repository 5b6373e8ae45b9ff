//! What a turn may spend, and the record of what it did.

use cothread_app::wire::{Message, Status, ToolState, Trouble, UsageReport};
use serde_json::json;

use crate::support::client::Client;
use crate::support::server::Server;

#[track_caller]
fn assert_ended(reply: Message, status: Status, trouble: Trouble) {
    assert_eq!((reply.status, reply.trouble), (status, Some(trouble)));
    assert!(reply.last_error.is_some() && reply.tools.iter().all(|call| !call.state.is_open()), "{reply:?}");
}

async fn usage(person: &Client) -> UsageReport {
    serde_json::from_value(person.get("/usage").await.ok()).unwrap()
}

on_both_stores! {
    async fn the_budget_the_steps_and_the_time_each_end_a_turn_with_their_own_notice(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let search = || json!({"query": "walrus"});

        let chat = ada.create_with_new(json!({"name": "Thrifty", "token_budget": 50_000})).await;
        let call = model.step(chat.begin(model, "Go").await.costing(30_000, 10), "search_history", search()).await;
        call.costing(30_000, 10).use_tools(&[("search_history", search())]);
        assert_ended(chat.last().await, Status::Stopped, Trouble::Budget);
        assert!(chat.told(model, "Each turn has its own").await.contains("Each turn"));

        let chat = ada.create_with_new(json!({"name": "Brief", "max_steps": 2})).await;
        let call = model.step(chat.begin(model, "Go").await, "search_history", search()).await;
        call.use_tools(&[("search_history", search())]);
        assert_ended(chat.last().await, Status::Stopped, Trouble::Steps);

        let chat = ada.create_with_new(json!({"name": "Hasty", "timeout_seconds": 1})).await;
        chat.ask("Nobody answers").await;
        assert_ended(chat.last().await, Status::Stopped, Trouble::Timeout);
    }

    async fn a_monthly_limit_holds_for_its_person_alone_until_it_is_lifted(store) {
        let server = Server::start(store).await;
        let (ada, admin, model) = (server.user("Ada").await.create().await, server.admin().await, &server.model);
        let limit = format!("/users/{}/token-limit", ada.client.id().await);
        admin.put(&limit, json!({"tokens": 50_000})).await.ok();
        assert_eq!(ada.conclude(ada.begin(model, "One").await.costing(50_000, 1)).await.status, Status::Sent);
        ada.ask("Two").await;
        assert_ended(ada.last().await, Status::Failed, Trouble::Allowance);
        assert!(ada.add(&admin).await.told(model, "Three").await.contains("Admin: Three"));

        admin.put(&limit, json!({"tokens": null})).await.ok();
        ada.act("/messages/3/retry").await.ok();
        model.next().await.finish("At last");
        assert_eq!(ada.settled().await[3], ("At last".into(), Status::Sent));
    }

    async fn guests_have_the_tools_and_the_budget_that_the_owner_gives_them(store) {
        let server = Server::start(store).await;
        let (owner, model) = (server.admin().await.create().await, &server.model);
        owner.client.make("/agents", json!({"name": "Scout", "instructions": "Say ahoy."})).await;
        let link = owner.link(json!({"role": "collaborator", "anonymous": true})).await;
        let (gus, gil) = (link.guest("Gus").await, link.guest("Gil").await);
        assert_eq!(gus.get("/equipment").await.ok()["agents"], json!([]));
        let file = gus.upload("notes.txt", "Notes").await;
        gus.send(json!({"content": "@Scout hello", "ask": true, "attachments": [file]})).await.ok();
        let call = model.next().await;
        assert!(call.offered() == ["read_file"] && !call.holds("ahoy"), "{:?}", call.offered());
        gus.conclude(call).await;
        let command = json!({"command": "echo $((6 * 7))"});
        assert_eq!(gus.try_tool(model, "run_command", command.clone()).await.0, ToolState::Failed);

        owner.patch("/equipment", json!({"guest_tools": true, "guest_budget": 100_000})).await.ok();
        assert!(gus.try_tool(model, "run_command", command).await.1.contains("42"));
        assert_eq!(gus.try_tool(model, "search_history", json!({"query": "hello"})).await.0, ToolState::Failed);
        gus.conclude(gus.begin(model, "Much").await.costing(100_000, 1)).await;
        gil.ask("More").await;
        assert_ended(gil.last().await, Status::Failed, Trouble::Allowance);
        assert!(owner.told(model, "Mine").await.contains("Admin: Mine"));
    }

    async fn a_call_is_checked_again_before_it_runs(store) {
        let server = Server::start(store).await;
        let (owner, model) = (server.user("Ada").await.create().await, &server.model);
        owner.patch("/equipment", json!({"guest_tools": true})).await.ok();
        let guest = owner.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await;
        let call = guest.begin(model, "Run it").await;
        let tool = call.tool("run_command");
        owner.patch("/equipment", json!({"guest_tools": false})).await.ok();
        let reply = owner.conclude(model.step(call, &tool, json!({"command": "echo ran > ran.txt"})).await).await;
        assert_eq!((reply.tools[0].state, reply.attachments), (ToolState::Failed, vec![]));
    }

    async fn usage_adds_up_by_turn_person_and_agent(store) {
        let server = Server::start(store).await;
        let (ada, admin, model) = (server.user("Ada").await, server.admin().await, &server.model);
        admin.put("/usage/price", json!({"model": "mock", "input": 1000.0, "output": 10_000.0})).await.ok();
        let (hers, theirs) = (ada.create_with_new(json!({"name": "Scout"})).await, admin.create().await);
        let call = hers.begin(model, "Go").await.costing(1000, 100);
        hers.conclude(model.step(call, "search_history", json!({"query": "walrus"})).await.costing(2000, 200)).await;
        theirs.conclude(theirs.begin(model, "Go").await.costing(4000, 400)).await;

        let own = usage(&ada).await;
        assert_eq!((own.total.input, own.total.output, own.total.cost, own.this_month), (3000, 300, 6.0, 3300));
        let turns: Vec<_> = own.turns.iter().map(|it| (&it.conversation_id, it.position, it.spent)).collect();
        assert_eq!((turns, own.people.len()), (vec![(&hers.id, 2, own.total)], 1));
        hers.purge().await;
        let all = usage(&admin).await;
        assert_eq!((all.total.cost, all.days.iter().map(|day| day.spent.input).sum::<i64>()), (14.0, 7000));
        let people: Vec<_> = all.people.iter().map(|it| (it.name.as_str(), it.spent.input)).collect();
        let agents: Vec<_> = all.agents.iter().map(|it| (it.name.as_str(), it.spent.input)).collect();
        assert_eq!((people, agents), (vec![("Ada", 3000), ("Admin", 4000)], vec![("Assistant", 4000), ("Scout", 3000)]));
        assert_eq!(all.turns.iter().map(|it| &it.conversation_id).collect::<Vec<_>>(), [&theirs.id]);
    }
}
