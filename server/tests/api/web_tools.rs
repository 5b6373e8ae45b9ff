//! The tools that reach the web, against the test's own listeners.

use cothread_app::wire::ToolState::{Done, Failed};
use serde_json::json;

use crate::stored_in;
use crate::support::server::Server;
use crate::support::service::Service;

on_both_stores! {
    async fn a_loopback_address_is_refused_until_an_admin_lists_it(store) {
        let server = Server::start(store).await;
        let (ada, admin, model) = (server.user("Ada").await, server.admin().await, &server.model);
        let (listed, unlisted, chat) = (Service::start(&[]).await, Service::start(&[]).await, ada.create().await);
        let fetch = async |url: String| chat.try_tool(model, "fetch_url", json!({"url": url})).await;
        for host in ["127.0.0.1", "127.1", "2130706433", "0x7f000001", "[::ffff:7f00:1]", "localhost"] {
            assert_eq!(fetch(format!("{}/page", listed.url.replace("127.0.0.1", host))).await.0, Failed, "{host}");
        }
        let own_connection = json!({"name": "Notes", "address": format!("{}/mcp", listed.url)});
        assert_eq!(ada.post("/connections", own_connection.clone()).await.status, 422);
        assert_eq!(listed.connections(), 0);

        assert_eq!(admin.put("/tool-settings", json!({"allowed_addresses": ["not an address"]})).await.status, 422);
        admin.put("/tool-settings", json!({"allowed_addresses": [listed.host()]})).await.ok();
        let (state, page) = fetch(format!("{}/page", listed.url)).await;
        assert!(state == Done && page.contains("A walrus has **two** tusks."), "{page}");
        ada.post("/connections", own_connection).await.ok();
        assert_eq!(fetch(format!("{}/redirect?{}/page", listed.url, unlisted.url)).await.0, Failed);
        assert_eq!(unlisted.connections(), 0);
    }

    async fn a_command_reaches_an_address_only_while_it_is_listed(store) {
        let server = Server::start(store).await;
        let (admin, site) = (server.admin().await, Service::start(&[]).await);
        let script = format!("import urllib.request as web; print(web.urlopen('{}/page').read())", site.url);
        // Loopback is otherwise the sandbox's own.
        let command = json!({"command": format!("no_proxy= NO_PROXY= python3 -c \"{script}\"")});
        let chat = admin.create().await;
        for (allowed, expected) in [(&[][..], "403"), (&[site.host()], "tusks"), (&[], "403")] {
            admin.put("/tool-settings", json!({"allowed_addresses": allowed})).await.ok();
            let (_, printed) = chat.try_tool(&server.model, "run_command", command.clone()).await;
            assert!(printed.contains(expected), "{printed}");
        }
        assert_eq!(site.connections(), 1);
    }

    async fn the_web_is_searched_once_an_admin_names_an_engine(store) {
        let server = Server::start(store).await;
        let (admin, engine, model) = (server.admin().await, Service::start(&[]).await, &server.model);
        let chat = admin.create().await;
        assert!(!chat.told(model, "Hello").await.contains("search_web"));
        let settings = admin.put("/tool-settings", json!({"searxng_url": engine.url, "brave_key": "zqbrave"})).await.ok();
        assert!(settings["has_brave_key"] == true && !settings.to_string().contains("zqbrave"));
        assert!(!stored_in(server.folder.path(), "zqbrave"));
        let (state, found) = chat.try_tool(model, "search_web", json!({"query": "walrus"})).await;
        assert!(state == Done && found.contains("On tusks") && found.contains(&engine.url), "{found}");
        assert_eq!(admin.put("/tool-settings", json!({})).await.ok()["has_brave_key"], true);
        assert_eq!(admin.put("/tool-settings", json!({"brave_key": ""})).await.ok()["has_brave_key"], false);
    }
}
