//! Importing and exporting, each at two sizes a factor of ten apart, through the commands.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use serde_json::json;

use crate::Bench;
use crate::measure::{mebibytes, ms, report, spread, timed};
use crate::support::transfer::{agent_lines, calls, result, says};

const PER_CONVERSATION: usize = 20;

/// ChatGPT's layout, with short questions and replies of about a kilobyte.
fn chatgpt(bench: &Bench, messages: usize, out: &mut impl Write) {
    for conversation in 0..messages / PER_CONVERSATION {
        let id = |node: usize| format!("{conversation:08x}-0000-4000-8000-{node:012x}");
        let node = |node: usize| {
            let (number, role) = (conversation * PER_CONVERSATION + node, ["user", "assistant"][node % 2]);
            let text: Vec<&str> = (0..[1, 4][node % 2]).map(|more| bench.texts.nth(number * 7 + more)).collect();
            let message = json!({
                "id": id(node), "author": {"role": role, "name": null, "metadata": {}}, "create_time": 1_700_000_000.5,
                "update_time": null, "content": {"content_type": "text", "parts": [text.join(" ")]},
                "status": "finished_successfully", "end_turn": true, "weight": 1.0, "recipient": "all", "channel": null,
                "metadata": {"model_slug": "model", "request_id": id(node), "citations": [], "finish_details": {"type": "stop"}},
            });
            (
                id(node),
                json!({"id": id(node), "parent": node.checked_sub(1).map(id), "children": [id(node + 1)], "message": message}),
            )
        };
        let mapping: serde_json::Map<_, _> = (0..PER_CONVERSATION).map(node).collect();
        let whole = json!({"id": id(0), "title": bench.texts.nth(conversation), "mapping": mapping, "current_node": id(PER_CONVERSATION - 1)});
        write!(out, "{}{whole}", if conversation == 0 { "[" } else { "," }).unwrap();
    }
    write!(out, "]").unwrap();
}

/// One transcript, in which each of the agent's messages has a tool call.
fn claude_code(bench: &Bench, messages: usize, out: &mut impl Write) {
    let step = |number: usize| {
        let (text, id) = (bench.texts.nth(number), number.to_string());
        match number % 10 {
            0 => vec![("user", json!(text))],
            _ => vec![says(text), calls(&id, json!({"command": "cargo test"})), result(&id, &text.repeat(10))],
        }
    };
    agent_lines(&(0..messages).flat_map(step).collect::<Vec<_>>())
        .iter()
        .for_each(|line| write!(out, "{line}").unwrap());
}

fn plain(bench: &Bench, messages: usize, out: &mut impl Write) {
    write!(out, "{}", bench.texts.workspace(messages)).unwrap();
}

fn rate(messages: usize, taken: Duration) -> String {
    format!("{:.0} messages a second ({})", messages as f64 / taken.as_secs_f64(), ms(taken))
}

fn size_of(path: &Path) -> u64 {
    path.metadata().unwrap().len() / 1_000_000
}

pub async fn import(bench: &Bench) {
    type Writer = fn(&Bench, usize, &mut BufWriter<File>);
    let formats: [(&str, Writer, usize); 3] =
        [("ChatGPT", chatgpt, 320_000), ("Claude Code", claude_code, 100_000), ("plain", plain, 200_000)];
    for (name, write, messages) in
        formats.into_iter().flat_map(|(name, write, most)| [most / 10, most].map(|size| (name, write, size)))
    {
        let (server, user) = bench.server(&[]).await;
        let (chat, path) = (user.create().await, server.folder.path().join("file"));
        write(bench, messages, &mut BufWriter::new(File::create(&path).unwrap()));
        let (before, mut posts) = (mebibytes(&server, "VmRSS"), Vec::new());
        let chatting = async {
            loop {
                posts.push(timed(chat.say("meanwhile")).await);
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        let importing = || timed(async { user.run(&["import", path.to_str().unwrap()]).await.ok() });
        let taken = tokio::select! { taken = importing() => taken, () = chatting => return };
        report(format!("{name}, {messages} messages in {} MB", size_of(&path)), rate(messages, taken));
        report("  a post meanwhile", spread(posts));
        let peak = || format!("{} MiB", mebibytes(&server, "VmHWM") - before);
        report("  extra memory at the peak", peak());
        report("  then findable by word after", ms(timed(user.indexed()).await));
        report("  extra memory at the peak by then", peak());
        report("  again, with nothing new", rate(messages, importing().await));
    }
}

pub async fn export(bench: &Bench) {
    for messages in [10_000, 100_000] {
        let (mut server, user) = bench.server(&[]).await;
        let (chat, mut file) =
            (server.user("One").await.import_texts("Long", bench.texts.first(messages)).await, Vec::new());
        chatgpt(bench, messages, &mut file);
        user.import(file).await.ok();
        user.indexed().await;
        // So that the peak is the exports' own.
        server.stop(rustix::process::Signal::TERM).await;
        server.run().await;
        let (before, path) = (mebibytes(&server, "VmRSS"), server.folder.path().join("file"));
        let output = ["export", "--output", path.to_str().unwrap()];
        for format in ["json", "markdown", "html"] {
            let taken =
                timed(async { chat.client.run(&[&output[..], &["--format", format, &chat.id]].concat()).await.ok() })
                    .await;
            report(
                format!("{format}, a conversation of {messages} messages, {} MB", size_of(&path)),
                rate(messages, taken),
            );
        }
        let taken = timed(async { user.run(&[&output[..], &["--all"]].concat()).await.ok() }).await;
        report(
            format!("everything, {} conversations, {} MB", messages / PER_CONVERSATION, size_of(&path)),
            rate(messages, taken),
        );
        report("  extra memory at the peak", format!("{} MiB", mebibytes(&server, "VmHWM") - before));
    }
}
