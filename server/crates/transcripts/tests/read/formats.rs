//! What is kept of each product's format.

use serde_json::json;

use crate::samples::{self, claude_reply, claude_user, lines};
use crate::{assert_refused, import, read};

#[test]
fn claude_ai() {
    let found = import(samples::claude_ai().to_string());
    assert_eq!((&*found.parts[0].key, found.parts[0].title.as_deref()), ("claude:c1", Some("Tea")));
    assert_eq!(
        found.outlines(),
        [
            "User: How hot?\n\n*[Image not imported: cup.png]* | notes.pdf.txt=Green tea",
            "Claude (model-a): Voilà.\n\n**Brew**\n\n```sh\nbrew\n``` | thought Not boiling.\n\nCode. | \
             artifacts({\"content\":\"# Tea\",\"title\":\"Guide\",\"type\":\"text/markdown\"})@7=OK | Guide.md=# Tea"
        ]
    );
    assert_eq!(found.messages()[0].time, Some(1_706_693_400_000));
    assert_eq!(
        found.reports(),
        [
            "conversation 1: Imported without 1 message on other branches, 1 attached file that the export does not hold."
        ]
    );
    assert_eq!(import(format!("{:#}", samples::claude_ai()[0])), found);
}

#[test]
fn open_webui() {
    let found = import(samples::open_webui().to_string());
    assert_eq!(
        found.outlines(),
        [
            "Writer: How hot? | image.png=png",
            "Model A (model-a): Looking.\n\n<details><summary>More</summary>Warm the pot.</details> | thought 80 < 100 | \
             search(tea)@8=80",
            "User: How long?",
            "model-a (model-a): Two minutes. | thought Briefly. | timer({})@0=120",
        ]
    );
    let details = found.parts[0].details.as_ref().unwrap();
    assert_eq!((&details.tags[..], details.archived), (&["drinks".to_owned()][..], true));
    assert_eq!(found.reports(), ["conversation 1: Imported without 1 message on other branches."]);
}

#[test]
fn librechat() {
    let found = import(samples::librechat().to_string());
    assert_eq!(
        found.outlines(),
        ["User: How hot?", "Brewer (model-a): 80 °C. | thought Not boiling. | search(tea)@0=80"]
    );
    assert_eq!(found.reports(), ["conversation 1: Imported without 1 message on other branches, 1 system message."]);
}

#[test]
fn librechat_nests_to_any_depth() {
    let opening = |n| format!(r#"{{"messageId": "{n}", "isCreatedByUser": true, "text": "{n}", "children": ["#);
    let tree = (0..20_000).map(opening).collect::<String>() + &"]}".repeat(20_000);
    let found = import(format!(r#"{{"conversationId": "c1", "messagesTree": [{tree}]}}"#));
    assert_eq!(found.texts(), (0..20_000).map(|n| n.to_string()).collect::<Vec<_>>());
}

#[test]
fn sharegpt() {
    let found = import(samples::sharegpt().to_string());
    assert_eq!(
        found.outlines(),
        [
            "User: How hot?",
            "Assistant: 80 °C. | search({\"for\":\"茶\"})@0=80",
            "User: Which? | image.png=png",
            "Assistant:  | search(green)@0=80 | search(black)@0=100",
        ]
    );
    assert_eq!(found.reports(), ["conversation 1: Imported without 1 system message."]);
    assert_eq!(import(lines(samples::sharegpt().as_array().unwrap())), found);
    let same_id = import(samples::sharegpt().to_string().replace("80 °C.", "Warm."));
    assert_ne!(same_id.parts[0].key, found.parts[0].key);
}

#[test]
fn claude_code() {
    let found = import(lines(&samples::claude_code()));
    assert_eq!(found.parts[0].title.as_deref(), Some("A fix"));
    assert_eq!(found.keys(), ["a", "b", "h", "l"]);
    assert_eq!(
        found.outlines(),
        [
            "User: Fix it | image.png=png",
            "Claude Code (model-a): Reading. | thought Read first. | Read({\"path\":\"one\"})@8=one | \
             Read({\"path\":\"two\"})@8=two, failed",
            "Claude Code (model-a): Fixed.",
            "User: Thanks",
        ]
    );
    assert_eq!(
        found.reports(),
        [
            "the transcript: Imported without 1 message on other branches, 1 message of sub-agents, 1 passage of context \
          that the program added, 1 command or its output."
        ]
    );
}

#[test]
fn a_broken_or_repeated_line_costs_claude_code_nothing_else() {
    let first = claude_user("a", None, json!("One"));
    let last = claude_reply("c", "b", "r1", json!({"type": "text", "text": "Three"}));
    let found = import(format!("{first}\n{{\"uuid\": \"b\", \"cut\n{first}\n{last}\n"));
    assert_eq!(found.texts(), ["One", "Three"]);
    assert!(matches!(&found.reports()[..], [report] if report.starts_with("line 2: It ends at column")));
}

#[test]
fn a_sub_agent_or_another_session_is_another_conversation() {
    let main = claude_user("a", None, json!("One"));
    let (mut agent, mut resumed) = (main.clone(), main.clone());
    (agent["isSidechain"], agent["agentId"], resumed["sessionId"]) = (json!(true), json!("x"), json!("s2"));
    let [main, agent, resumed] = [main, agent, resumed].map(|record| import(lines(&[record])));
    assert_eq!(agent.texts(), ["One"]);
    assert_ne!(main.parts[0].key, agent.parts[0].key);
    assert_ne!(main.parts[0].key, resumed.parts[0].key);
}

#[test]
fn codex() {
    let found = import(lines(&samples::codex()));
    assert_eq!(
        found.outlines(),
        [
            "User: Fix it | image.png=png",
            "Codex (model-a): Fixed. | thought Read first. | shell(ls)@0=a.txt",
            "User: Thanks"
        ]
    );
    assert_eq!(
        found.reports(),
        ["the transcript: Imported without 2 messages on other branches, 1 system message, 1 passage of context that \
          the program added."]
    );
}

#[test]
fn a_message_of_an_unknown_type_in_a_transcript_is_counted() {
    let claude = [claude_user("a", None, json!("One")), json!({"type": "novel", "message": {"content": "Two"}})];
    let codex = [samples::codex_said("user", "One"), samples::codex_item(json!({"type": "novel", "content": []}))];
    for records in [claude, codex] {
        let reports = import(lines(&records)).reports();
        assert_eq!(reports, ["the transcript: Imported without 1 message in a form that cannot be read."]);
    }
}

#[test]
fn an_early_codex_rollout_has_bare_items() {
    let heading = json!({"id": "s1", "timestamp": "2024-01-31T09:30:00Z", "instructions": null});
    let said = samples::codex_said("user", "Fix it")["payload"].clone();
    assert_eq!(import(lines(&[heading, json!({"record_type": "state"}), said])).texts(), ["Fix it"]);
}

#[test]
fn a_transcript_with_no_message_so_far_is_empty() {
    let command = claude_user("a", None, json!("<command-name>/model</command-name>"));
    for file in [lines(&samples::codex()[..4]), lines(&[command])] {
        assert_refused(&file, "no messages yet");
        assert!(read(&file, |_, _| unreachable!()).unwrap_err().is_empty());
    }
}
