//! Tags, pins, the archive and the filters of the list.

use serde_json::json;

use crate::support::server::Server;
use crate::support::sharing::each;

on_both_stores! {
    async fn tags_are_shared_and_narrow_the_list_and_search(store) {
        let server = Server::start(store).await;
        let (ada, bo, visitor) = (server.user("Ada").await, server.user("Bo").await, server.user("Vi").await);
        let (tagged, plain) =
            (ada.import_texts("Tagged", ["walrus"]).await, ada.import_texts("Plain", ["walrus"]).await);
        bo.import_texts("His", ["walrus"]).await.patch("", json!({"tags": ["data", "private"]})).await.ok();
        let set = tagged.add(&bo).await.patch("", json!({"tags": ["#Data", "ｄａｔａ", "补数"]})).await.ok();
        assert_eq!(set["tags"], json!(["Data", "补数"]));
        tagged.patch("", json!({"tags": ["fine", "#"]})).await.refused(422, "empty");
        ada.indexed().await;
        assert_eq!(ada.titles("tag=DATA").await, ["Tagged"]);
        assert_eq!(each(&ada.search(&[("q", "walrus"), ("tag", "#data")]).await.ok(), "title"), ["Tagged"]);
        assert_eq!(
            ada.search(&[("q", "walrus"), ("tag", "data"), ("conversation", &plain.id)]).await.ok()["items"],
            json!([])
        );
        assert_eq!(each(&ada.get("/tags").await.ok(), "name"), ["Data", "补数"]);
        assert_eq!(each(&bo.get("/tags").await.ok(), "conversations"), [2, 1, 1]);

        tagged.excerpt(json!({})).await.join(&visitor).await;
        assert!(visitor.titles("tag=data").await.is_empty());
        assert_eq!(visitor.get("/tags").await.ok()["items"], json!([]));
    }

    async fn a_pin_is_ones_own_and_goes_with_access(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.import_texts("Old", ["one"]).await;
        let his = chat.add(&bo).await;
        bo.create().await.say("New").await;
        let pins = async || {
            let lists = [ada.get("/conversations?limit=1").await.ok(), bo.get("/conversations?limit=1").await.ok()];
            lists.map(|list| list["pinned"].as_array().unwrap().len())
        };
        for pinned in [true, false, true] {
            his.patch("/bookmark", json!({"pinned": pinned})).await.ok();
            his.patch("/bookmark", json!({"read_position": 1})).await.ok();
            assert_eq!(pins().await, [0, pinned.into()]);
        }
        chat.delete(&format!("/members/{}", bo.id().await)).await.ok();
        assert_eq!(pins().await, [0, 0]);
    }

    async fn each_filter_lists_its_own_and_a_message_ends_archiving(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        bo.import_texts("Mine", ["one"]).await;
        ada.import_texts("Hers", ["one"]).await;
        ada.import_texts("Shared", ["one"]).await.add(&bo).await;
        ada.import_texts("Open", ["one"]).await.patch("", json!({"workspace": true})).await.ok();
        let archived = ada.import_texts("Archived", ["walrus"]).await;
        let his = archived.add(&bo).await;
        archived.patch("", json!({"archived": true})).await.ok();
        for (filter, title) in [("mine", "Mine"), ("shared", "Shared"), ("workspace", "Open"), ("archived", "Archived")]
        {
            assert_eq!(bo.titles(&format!("filter={filter}")).await, [title]);
        }
        assert_eq!(bo.titles("").await.len(), 3);
        bo.indexed().await;
        assert_eq!(each(&bo.search(&[("q", "walrus")]).await.ok(), "title"), ["Archived"]);
        his.say("Again").await;
        assert_eq!(bo.titles("limit=1").await, ["Archived"]);
    }
}
