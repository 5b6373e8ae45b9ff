use std::collections::{HashMap, HashSet};

use cothread_connect::model_name;
use regex::Regex;
use serde_json::Map;

use crate::mcp::open;
use crate::support::Tools;

#[tokio::test]
async fn long_names_that_differ_at_the_end_reach_their_own_tools() {
    let names = ['a', 'b'].map(|last| format!("{}{last}", "t".repeat(69)));
    let tools = Tools::named(names.clone());
    let offer = async || {
        let listed = open(tools.router()).await.unwrap().tools().await.unwrap();
        listed.into_iter().map(|tool| (model_name("c1", "Notes", &tool.name), tool.name)).collect::<HashMap<_, _>>()
    };
    let offered = offer().await;
    assert_eq!(offered.len(), 2);
    assert!(offered.keys().all(|name| name.len() <= 64));
    assert_eq!(offered, offer().await);

    let session = open(tools.router()).await.unwrap();
    for name in &names {
        let answer = session.call(&offered[&model_name("c1", "Notes", name)], Map::new()).await.unwrap();
        assert_eq!(answer.text, format!("{name} {{}}"));
    }
    assert_eq!(tools.calls.all(), names);
}

#[test]
fn names_are_valid_and_distinct_whatever_they_are_made_of() {
    let (valid, long) = (Regex::new("^[A-Za-z][A-Za-z0-9_-]{0,63}$").unwrap(), "长 x".repeat(200));
    let texts = ["", "a", "A", "ab", "b", "a.b", "a_b", "_", "9", "笔记", "日历", &long];
    for connection in texts {
        let names: HashSet<_> =
            texts.iter().flat_map(|id| texts.map(|tool| model_name(id, connection, tool))).collect();
        assert_eq!(names.len(), texts.len() * texts.len());
        assert!(names.iter().all(|name| valid.is_match(name)), "{names:?}");
    }
}

/// Stored conversations hold these names.
#[test]
fn names_stay_the_same_between_versions() {
    assert_eq!(model_name("c1", "Team notes", "notes.add"), "team_notes_notes_add_f1422e7ea1c9");
}
