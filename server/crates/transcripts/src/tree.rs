//! Finds the branch that was on screen in a conversation's tree of messages.

use std::borrow::Cow;
use std::collections::HashMap;
use std::iter::successors;
use std::mem::replace;

use crate::json::Json;

#[derive(Default)]
pub struct Node<'a> {
    pub id: Cow<'a, str>,
    pub parent: Option<Cow<'a, str>>,
    /// The ids of its children in order, in the formats that list them.
    pub children: Json<'a>,
    /// It orders the children that no list does. Failing that, the file's order does.
    pub time: Json<'a>,
    pub message: Json<'a>,
}

pub struct Branches {
    /// Indexes of nodes, from first to last.
    pub active: Vec<usize>,
    pub others: Vec<usize>,
    /// The active branch ends in a loop or at a parent that is not in the file.
    pub broken: bool,
}

/// The nodes from `leaf` up to a root or a loop, and for every node whether it is one of them.
pub fn climb(count: usize, leaf: Option<usize>, parent: impl Fn(usize) -> Option<usize>) -> (Vec<usize>, Vec<bool>) {
    let mut on_path = vec![false; count];
    let path = successors(leaf, |&node| parent(node)).take_while(|&node| !replace(&mut on_path[node], true)).collect();
    (path, on_path)
}

pub fn split(nodes: &[Node], current: Option<&str>) -> Branches {
    let index: HashMap<&str, usize> = nodes.iter().map(|node| node.id.trim()).zip(0..).collect();
    let tree = Tree::link(nodes, &index);
    let leaf = current.and_then(|id| index.get(id).copied()).or_else(|| tree.last_leaf(nodes));
    let (mut active, on_path) = climb(nodes.len(), leaf, |node| tree.parents[node]);
    let broken = active.last().is_some_and(|&top| nodes[top].parent.is_some());
    active.reverse();
    Branches { active, others: (0..nodes.len()).filter(|&node| !on_path[node]).collect(), broken }
}

/// For formats that list messages, where a first message has no parent or a made-up one of zeros.
/// The first messages become siblings, and a list with no links at all is one branch.
pub fn split_list(nodes: &mut Vec<Node>, current: Option<&str>) -> Branches {
    const ROOT: &str = "00000000-0000-0000-0000-000000000000";
    let is_first =
        |node: &Node| node.parent.as_ref().is_none_or(|id| id.is_empty() || id.starts_with("00000000-0000-"));
    if nodes.iter().all(is_first) {
        return Branches { active: (0..nodes.len()).collect(), others: Vec::new(), broken: false };
    }
    nodes.iter_mut().filter(|node| is_first(node)).for_each(|node| node.parent = Some(ROOT.into()));
    nodes.push(Node { id: ROOT.into(), ..Node::default() });
    split(nodes, current)
}

struct Tree {
    parents: Vec<Option<usize>>,
    /// Each node's place in its parent's `children`, which some exports leave out.
    ranks: Vec<Option<usize>>,
}

impl Tree {
    fn link(nodes: &[Node], index: &HashMap<&str, usize>) -> Self {
        let find = |id: &str| index.get(id.trim()).copied();
        let mut parents: Vec<_> = nodes.iter().map(|node| node.parent.as_deref().and_then(find)).collect();
        let mut ranks = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for (rank, child) in node.children.items().filter_map(|id| find(&id.scalar()?)).enumerate() {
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
        in_order.sort_by_cached_key(|&node| (self.ranks[node], nodes[node].time.time()));
        let mut last_child = vec![None; nodes.len()];
        for node in in_order {
            if let Some(parent) = self.parents[node] {
                last_child[parent] = Some(node);
            }
        }
        // Every node has one parent, so no loop can be reached from a root.
        let roots = (0..nodes.len()).filter(|&node| self.parents[node].is_none());
        let ends = roots.filter_map(|root| successors(Some(root), |&node| last_child[node]).enumerate().last());
        ends.max().map(|(_, leaf)| leaf).or_else(|| (0..nodes.len()).max_by_key(|&node| nodes[node].time.time()))
    }
}
