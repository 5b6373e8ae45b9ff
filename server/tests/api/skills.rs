//! Skills, from their making to the model.

use cothread_app::wire::ToolState::{Done, Failed};
use reqwest::Method;
use serde_json::json;

use crate::support::client::Answer;
use crate::support::server::Server;
use crate::support::sharing::each;
use crate::transcripts::zipped;

on_both_stores! {
    async fn the_model_sees_a_skills_description_and_loads_the_rest_while_it_is_on(store) {
        let server = Server::start(store).await;
        let (ada, bo, model) = (server.user("Ada").await, server.user("Bo").await, &server.model);
        let fields = json!({"name": "Release Notes", "description": "For changelogs.", "instructions": "Lead with fixes."});
        let skill = format!("/skills/{}", ada.make("/skills", fields.clone()).await);
        ada.post("/skills", fields).await.refused(409, "release-notes");
        let (chat, load) = (ada.create().await, json!({"name": "release-notes"}));
        assert_eq!(chat.get("/equipment").await.ok()["skills"][0]["name"], "release-notes");
        let told = chat.told(model, "Hello").await;
        assert!(told.contains("For changelogs.") && !told.contains("Lead with fixes."));
        let (state, loaded) = chat.try_tool(model, "load_skill", load.clone()).await;
        assert!(state == Done && loaded.contains("Lead with fixes."), "{loaded}");

        assert_eq!(bo.create().await.try_tool(model, "load_skill", load.clone()).await.0, Failed);
        bo.patch(&skill, json!({"enabled": false})).await.refused(404, "");
        ada.patch(&skill, json!({"shared": true})).await.refused(403, "admin");
        ada.patch(&skill, json!({"enabled": false})).await.ok();
        let chat = ada.create().await;
        assert!(!chat.told(model, "Hello").await.contains("For changelogs."));
        assert_eq!(chat.try_tool(model, "load_skill", load).await.0, Failed);
        ada.delete(&skill).await.ok();
        assert_eq!(ada.get("/skills").await.ok()["items"], json!([]));
    }

    async fn a_zip_installs_a_skill_whose_scripts_run_in_the_sandbox(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let install = async |bytes: Vec<u8>| Answer::to(ada.request(Method::POST, "/skill-archives").body(bytes)).await;
        let main = b"---\nname: tally\ndescription: Counts things.\n---\nRun scripts/count.sh.";
        install(zipped(&[("tally/README.md", b"No skill")])).await.refused(422, "SKILL.md");
        install(b"No front matter".into()).await.refused(422, "name:");
        install(main.into()).await.ok();
        install(zipped(&[("tally/SKILL.md", main), ("tally/scripts/count.sh", b"echo $((6 * 7))")])).await.ok();
        assert_eq!(each(&ada.get("/skills").await.ok(), "files"), [json!(["scripts/count.sh"])]);

        let chat = ada.create().await;
        let call = model.step(chat.begin(model, "Count").await, "load_skill", json!({"name": "tally"})).await;
        assert!(call.result().contains("Run scripts/count.sh."), "{}", call.result());
        assert!(call.result().contains(".skills/tally/"), "{}", call.result());
        let command = "sh .skills/tally/scripts/count.sh";
        let call = model.step(call, "run_command", json!({"command": command})).await;
        assert!(call.result().contains("42"), "{}", call.result());
        assert_eq!(chat.conclude(call).await.attachments, []);
    }
}
