//! Finds the branch that was on screen in a conversation's tree of messages.

use std::collections::{BTreeMap, HashMap};
use std::iter::successors;
use std::mem::replace;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::{Outline, fault_of};

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Node<'a> {
    parent: Option<String>,
    children: Option<Vec<String>>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

pub struct Branches<'a> {
    /// Node ids and the JSON of their messages, from first to last.
    pub active: Vec<(String, &'a str)>,
    pub others: Vec<&'a str>,
    /// The active branch ends in a loop or at a parent that is not in the file.
    pub broken: bool,
}

pub fn split<'a>(mapping: &'a str, current_node: Option<&str>) -> Result<Branches<'a>, String> {
    let mapping: BTreeMap<String, Node> = serde_json::from_str(mapping)
        .map_err(|error| format!("Its \"mapping\" of messages is malformed: {}.", fault_of(&error)))?;
    let (ids, nodes): (Vec<_>, Vec<_>) = mapping.into_iter().unzip();
    let index: HashMap<&str, usize> = ids.iter().map(String::as_str).zip(0..).collect();
    let tree = Tree::link(&nodes, &index);

    let leaf = current_node.and_then(|id| index.get(id).copied()).or_else(|| tree.last_leaf(&nodes));
    let mut on_path = vec![false; nodes.len()];
    let path: Vec<usize> =
        successors(leaf, |&node| tree.parents[node]).take_while(|&node| !replace(&mut on_path[node], true)).collect();

    let json = |node: usize| nodes[node].message.map(RawValue::get);
    Ok(Branches {
        active: path.iter().rev().filter_map(|&node| Some((ids[node].clone(), json(node)?))).collect(),
        others: (0..nodes.len()).filter(|&node| !on_path[node]).filter_map(json).collect(),
        broken: path.last().is_some_and(|&top| nodes[top].parent.is_some()),
    })
}

struct Tree {
    parents: Vec<Option<usize>>,
    /// Each node's place in its parent's `children`, which some exports leave out.
    ranks: Vec<Option<usize>>,
}

impl Tree {
    fn link(nodes: &[Node], index: &HashMap<&str, usize>) -> Self {
        let find = |id: &String| index.get(id.as_str()).copied();
        let mut parents: Vec<_> = nodes.iter().map(|node| node.parent.as_ref().and_then(find)).collect();
        let mut ranks = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for (rank, child) in node.children.iter().flatten().filter_map(find).enumerate() {
                // A list of children also mends a missing or dangling link to the parent.
                if *parents[child].get_or_insert(parent) == parent {
                    ranks[child] = Some(rank);
                }
            }
        }
        Self { parents, ranks }
    }

    /// The end of the longest path that starts at a root and takes the last child at each fork.
    fn last_leaf(&self, nodes: &[Node]) -> Option<usize> {
        let mut in_order: Vec<usize> = (0..nodes.len()).collect();
        in_order.sort_by_cached_key(|&node| (self.ranks[node], created(&nodes[node])));
        let mut last_child = vec![None; nodes.len()];
        for node in in_order {
            if let Some(parent) = self.parents[node] {
                last_child[parent] = Some(node);
            }
        }
        // Every node has one parent, so no loop can be reached from a root.
        let roots = (0..nodes.len()).filter(|&node| self.parents[node].is_none());
        let ends = roots.filter_map(|root| successors(Some(root), |&node| last_child[node]).enumerate().last());
        ends.max().map(|(_, leaf)| leaf).or_else(|| (0..nodes.len()).max_by_key(|&node| created(&nodes[node])))
    }
}

fn created(node: &Node) -> Option<i64> {
    Outline::of_object(node.message?.get()).ok()?.root().get("create_time").time()
}
