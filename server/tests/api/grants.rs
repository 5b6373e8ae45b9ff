//! Connections that each person authorises with OAuth.

use cothread_app::wire::ToolState::{Done, Failed};
use cothread_app::wire::{RequestKind, Status};
use serde_json::json;

use crate::stored_in;
use crate::support::agents::states;
use crate::support::server::Server;
use crate::support::service::{SECRET, Service};
use crate::support::sharing::each;

on_both_stores! {
    async fn a_turn_pauses_to_be_authorised_and_no_token_is_ever_shown(store) {
        let server = Server::start_with(store, &[("COTHREAD_LOG", "trace")]).await;
        let (admin, mail, model) = (server.admin().await, Service::start(&[]).await, &server.model);
        let (connection, chat) = (admin.make("/connections", mail.as_web_api()).await, admin.create().await);
        admin.patch(&format!("/connections/{connection}"), json!({"read_only": ["get"]})).await.ok();
        let call = chat.begin(model, "Answer my mail").await;
        let (get, send) = (call.tool("mail_get"), call.tool("mail_send"));
        call.use_tools(&[(&get, json!({"path": "/inbox"}))]);
        let request = chat.request(2, 0).await;
        assert_eq!((request.kind, &request.connection_id), (RequestKind::Authorise, &connection));
        let page = format!("/c/{}", chat.id);
        assert_eq!(admin.authorise(&connection, &page).await, page);
        let call = model.next().await;
        assert!(call.result().contains("Lunch"), "{}", call.result());

        mail.expire_token();
        call.use_tools(&[(&send, json!({"method": "POST", "path": "/outbox", "body": r#"{"to":"Bo"}"#}))]);
        let request = chat.request(2, 1).await;
        assert_eq!((request.kind, request.action), (RequestKind::Write, format!("POST {}/api/outbox", mail.url)));
        chat.decide(2, 1, true).await.ok();
        let call = model.next().await;
        assert!(!call.holds(SECRET));
        assert_eq!(states(&chat.conclude(call).await), [Done, Done]);
        assert_eq!(mail.done(), ["GET /api/inbox", r#"POST /api/outbox {"to":"Bo"}"#]);

        let (_, variables) = chat.try_tool(model, "run_command", json!({"command": "env"})).await;
        let listed = admin.get("/connections").await.ok();
        let shown = [chat.all_about(2).await, json!(chat.context(4).await).to_string(), listed.to_string(), variables];
        assert_eq!(shown.iter().position(|bytes| bytes.contains(SECRET)), None);
        assert!(!stored_in(server.folder.path(), SECRET), "it is in the log, the index or the database");

        assert_eq!(each(&listed, "authorised"), [true]);
        admin.delete(&format!("/connections/{connection}/grant")).await.ok();
        assert_eq!(mail.done().last().unwrap(), "revoke");
        chat.begin(model, "Again").await.use_tools(&[(&get, json!({"path": "/inbox"}))]);
        assert_eq!(chat.request(6, 0).await.kind, RequestKind::Authorise);
    }

    async fn a_grant_is_its_own_persons_and_authorising_can_be_skipped(store) {
        let server = Server::start(store).await;
        let (admin, bo, mail, model) = (server.admin().await, server.user("Bo").await, Service::start(&[]).await, &server.model);
        let connection = admin.make("/connections", mail.as_web_api()).await;
        assert_eq!(bo.post(&format!("/connections/{connection}/grant"), json!({})).await.status, 404);
        admin.patch(&format!("/connections/{connection}"), json!({"shared": true})).await.ok();
        bo.delete(&format!("/connections/{connection}")).await.refused(403, "admin");
        bo.post("/connections", json!({"kind": "command", "name": "Local", "address": "true"})).await.refused(403, "admin");

        let chat = admin.create().await.add(&bo).await;
        let call = chat.begin(model, "Read my mail").await;
        let get = call.tool("mail_get");
        call.use_tools(&[(&get, json!({"path": "/inbox"}))]);
        assert_eq!(chat.request(2, 0).await.kind, RequestKind::Authorise);
        let state = admin.begin_authorising(&connection, "/inbox").await;
        assert!(bo.come_back(&state).await.contains("failed="));
        assert_eq!(admin.come_back(&state).await, "/inbox");
        assert_eq!(each(&bo.get("/connections").await.ok(), "authorised"), [false]);
        assert!(chat.message(2).await.is_waiting());

        chat.decide(2, 0, false).await.ok();
        let reply = chat.conclude(model.next().await).await;
        assert_eq!((reply.status, states(&reply), mail.done()), (Status::Sent, vec![Failed], vec![]));

        bo.authorise(&connection, "/").await;
        admin.patch(&format!("/connections/{connection}"), json!({"shared": false})).await.ok();
        assert_eq!(mail.done(), ["revoke"; 2], "his two tokens");
        assert_eq!(each(&admin.get("/connections").await.ok(), "authorised"), [true]);
        assert!(!chat.told(model, "Again").await.contains("to this web API"));
    }

    async fn authorising_brings_an_mcp_servers_tools_into_the_same_turn(store) {
        let server = Server::start(store).await;
        let (admin, notes, model) = (server.admin().await, Service::start(&["add"]).await, &server.model);
        let (connection, chat) = (admin.make("/connections", notes.as_guarded_mcp()).await, admin.create().await);
        let call = chat.begin(model, "Add a note").await;
        let connect = call.tool("notes_connect");
        call.use_tools(&[(&connect, json!({}))]);
        assert_eq!(chat.request(2, 0).await.kind, RequestKind::Authorise);
        admin.authorise(&connection, "/").await;
        let call = model.next().await;
        let add = call.tool("notes_add");
        call.use_tools(&[(&add, json!({}))]);
        assert_eq!((chat.request(2, 1).await.kind, notes.done()), (RequestKind::Write, vec![]));
        chat.decide(2, 1, true).await.ok();
        assert_eq!(states(&chat.conclude(model.next().await).await), [Done, Done]);
        assert_eq!(notes.done(), ["add {}"]);
    }

    async fn a_write_that_waited_to_be_authorised_still_waits_to_be_approved(store) {
        let server = Server::start(store).await;
        let (admin, mail, model) = (server.admin().await, Service::start(&[]).await, &server.model);
        let (connection, chat) = (admin.make("/connections", mail.as_web_api()).await, admin.create().await);
        let call = chat.begin(model, "Empty my inbox").await;
        let send = call.tool("mail_send");
        call.use_tools(&[(&send, json!({"method": "DELETE", "path": "/inbox"}))]);
        assert_eq!(chat.request(2, 0).await.kind, RequestKind::Authorise);
        admin.authorise(&connection, "/").await;
        assert_eq!((chat.request(2, 0).await.kind, mail.done()), (RequestKind::Write, vec![]));
    }
}
