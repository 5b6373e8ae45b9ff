//! `run_command`, in the real sandbox.

use cothread_app::wire::{Status, ToolState};
use rustix::process::Signal;
use serde_json::json;

use crate::support::agents::states;
use crate::support::client::until;
use crate::support::server::Server;
use crate::support::sharing::each;

fn is_sleeping(seconds: &str) -> bool {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let mut lines = processes.flat_map(|process| std::fs::read(process.path().join("cmdline")));
    lines.any(|line| line == format!("sleep\0{seconds}\0").as_bytes())
}

on_both_stores! {
    async fn a_command_reads_attachments_and_its_files_join_the_reply_and_outlive_the_sandbox(store) {
        let server = Server::start(store).await;
        let (ada, model) = (server.user("Ada").await, &server.model);
        let chat = ada.create().await;
        let file = chat.upload("sales.csv", "north,3\nsouth,4\n").await;
        chat.send(json!({"content": "Add them up", "ask": true, "attachments": [file]})).await.ok();
        let sum = "total=0; while IFS=, read -r _ n; do total=$((total + n)); done < sales.csv; echo total=$total | tee total.txt";
        let call = model.step(model.next().await, "run_command", json!({"command": sum})).await;
        assert!(call.result().contains("total=7"), "{}", call.result());
        let made = chat.conclude(call).await.attachments;
        assert_eq!(made.iter().map(|file| file.name.as_str()).collect::<Vec<_>>(), ["total.txt"]);
        assert_eq!(chat.download(&made[0].id).await.text().await.unwrap(), "total=7\n");

        chat.act("/end").await.ok();
        let both = json!({"command": "cat sales.csv total.txt"});
        let (state, restored) = chat.try_tool(model, "run_command", both.clone()).await;
        assert!(state == ToolState::Done && restored.contains("south,4\ntotal=7"), "{restored}");
        assert_eq!(chat.last().await.attachments, []);
        let (_, elsewhere) = ada.create().await.try_tool(model, "run_command", both.clone()).await;
        assert!(elsewhere.contains("No such file") && !elsewhere.contains("south"), "{elsewhere}");

        chat.delete("/messages/1").await.ok();
        let (_, deleted) = chat.try_tool(model, "run_command", both).await;
        assert!(!deleted.contains("south"), "{deleted}");
    }

    async fn a_command_has_none_of_the_servers_variables_or_files(store) {
        let server = Server::start_with(store, &[("SERVERS_OWN", "walrus")]).await;
        let chat = server.user("Ada").await.create().await;
        let command = format!("env; ls {}", server.folder.path().display());
        let (_, seen) = chat.try_tool(&server.model, "run_command", json!({"command": command})).await;
        assert!(seen.contains("PATH=") && seen.contains("No such file"), "{seen}");
        assert!(!seen.contains("walrus") && !seen.contains("COTHREAD_"), "{seen}");
    }

    async fn a_stop_ends_a_running_command_and_the_calls_behind_it(store) {
        let server = Server::start(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        let seconds = format!("600.{}", rand::random::<u32>());
        let commands = [format!("sleep {seconds}"), "touch late.txt".into()];
        chat.begin(model, "Wait").await.use_tools(&commands.map(|command| ("run_command", json!({"command": command}))));
        until(async || is_sleeping(&seconds)).await;
        assert_eq!(states(&chat.message(2).await), [ToolState::Running, ToolState::Queued]);
        chat.act("/stop").await.ok();
        until(async || !is_sleeping(&seconds)).await;
        let reply = chat.last().await;
        assert_eq!((reply.status, states(&reply)), (Status::Stopped, vec![ToolState::Unanswered; 2]));
        let (state, listed) = chat.try_tool(model, "run_command", json!({"command": "ls"})).await;
        assert!(state == ToolState::Done && !listed.contains("late.txt"), "{listed}");
    }

    async fn a_command_dies_with_the_server_and_is_not_run_again(store) {
        let mut server = Server::start(store).await;
        let (chat, seconds) = (server.user("Ada").await.create().await, format!("600.{}", rand::random::<u32>()));
        chat.begin(&server.model, "Wait").await.use_tools(&[("run_command", json!({"command": format!("sleep {seconds}")}))]);
        until(async || is_sleeping(&seconds)).await;
        server.stop(Signal::KILL).await;
        until(async || !is_sleeping(&seconds)).await;
        server.execute("UPDATE turns SET due = 1").await;
        server.run().await;
        let call = server.model.next().await;
        assert!(call.result().contains("restarted"), "{}", call.result());
        assert_eq!(states(&chat.conclude(call).await), [ToolState::Failed]);
    }

    async fn long_output_is_cut_for_the_model_and_kept_for_people(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let (_, given) = chat.try_tool(&server.model, "run_command", json!({"command": "seq 100000 140000"})).await;
        assert!(given.len() < 20_000 && given.contains("100000\n") && !given.contains("120000"), "{}", given.len());
        let whole: String = (100_000..=140_000).map(|number| format!("{number}\n")).collect();
        assert!(chat.tool_call(2, 0).await.output.unwrap().contains(whole.trim_end()));
    }

    async fn a_result_that_holds_a_nul_is_saved_and_found_until_its_reply_is_deleted(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let command = json!({"command": r"printf 'wal%s\0nar%s' rus whal", "note": "a\0b"});
        chat.try_tool(&server.model, "run_command", command).await;
        let output = chat.tool_call(2, 0).await.output.unwrap();
        assert!(output.contains("walrus") && output.contains("narwhal"), "{output}");
        chat.client.indexed().await;
        assert_eq!(each(&chat.client.search(&[("q", "narwhal")]).await.ok(), "kind"), ["tool"]);
        chat.delete("/messages/2").await.ok();
        assert_eq!(chat.client.search(&[("q", "narwhal")]).await.ok()["items"], json!([]));
        assert_eq!(chat.get("/messages/2/tools/0").await.status, 404);
    }

    async fn a_file_in_a_folder_takes_no_attachments_place_and_deleting_clears_the_sandbox(store) {
        let server = Server::start(store).await;
        let (chat, model) = (server.user("Ada").await.create().await, &server.model);
        let file = chat.upload("data.csv", "original\n").await;
        chat.send(json!({"content": "Here", "ask": false, "attachments": [file]})).await.ok();
        chat.try_tool(model, "run_command", json!({"command": "mkdir out; echo derived > out/data.csv"})).await;
        assert_eq!(chat.last().await.attachments[0].name, "out-data.csv");
        chat.try_tool(model, "run_command", json!({"command": "echo hunter2 > /tmp/kept"})).await;
        chat.delete("/messages/5").await.ok();
        let (_, seen) = chat.try_tool(model, "run_command", json!({"command": "cat data.csv /tmp/kept"})).await;
        assert!(seen.contains("original") && !seen.contains("hunter2"), "{seen}");
    }

    async fn a_result_is_found_in_a_fork_too(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let chat = ada.create().await;
        chat.try_tool(&server.model, "run_command", json!({"command": "echo zq$(echo tusk)"})).await;
        chat.fork(2).await;
        until(async || ada.get("/status").await.ok()["index_pending"] == 0).await;
        assert_eq!(each(&ada.get("/search?q=zqtusk&mode=keyword").await.ok(), "kind"), ["tool", "tool"]);
    }
}
