//! The goals as a graph that grows to the right, each first part level with its goal.
//!
//! A part that several goals share is drawn beside each of them, and its own parts only once. A goal
//! whose parts would leave the page is continued below. So no lines cross however large the graph
//! is, and it grows in step with the results.

use std::collections::{HashMap, HashSet, VecDeque};

use super::links::{Kind, Links};
use super::wording::word;
use crate::{Refinement, RunResults, Status};

pub const NODE_HEIGHT: usize = 42;
pub const JOINT_WIDTH: usize = 38;
const ROW: usize = NODE_HEIGHT + 8;
const MARGIN: usize = 2;
/// Between a node or a joint, and what it leads to.
const GAP: usize = 20;
const PAGE_WIDTH: usize = 960;
const GOAL_WIDTH: usize = 228;
const LEAF_WIDTH: usize = 280;
/// The room in a node for all but the id, and for all but the text.
const BESIDE_ID: usize = 96;
const BESIDE_TEXT: usize = 24;
/// About how wide a character is.
const ID_CHARACTER: usize = 8;
const TEXT_CHARACTER: usize = 6;
const LONGEST_ID: usize = 40;

#[derive(Default)]
pub struct Graph<'a> {
    pub width: usize,
    pub height: usize,
    pub nodes: Vec<Node<'a>>,
    pub joints: Vec<Joint>,
    pub edges: Vec<Edge>,
    /// The ids that have been drawn in full.
    drawn: HashSet<&'a str>,
    /// The goals that are still to start at the left edge.
    roots: VecDeque<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub id: &'a str,
    /// `goal`, `requirement` or `scenario`.
    pub noun: &'static str,
    pub text: &'a str,
    /// `None` if the results do not list it.
    status: Option<Status>,
    parts: Option<&'a Refinement>,
}

/// With the anchor of its row.
type Linked<'a> = (Subject<'a>, Option<String>);

pub struct Node<'a> {
    pub subject: Subject<'a>,
    pub anchor: Option<String>,
    /// What stands in place of its text, if it is drawn in full elsewhere.
    pub elsewhere: Option<&'static str>,
    pub x: usize,
    pub y: usize,
    pub width: usize,
}

/// Where the parts of a refinement meet. `y` is that of its middle.
pub struct Joint {
    /// `and` or `or`.
    pub word: &'static str,
    pub x: usize,
    pub y: usize,
}

pub struct Edge {
    pub path: String,
    pub is_alternative: bool,
}

/// The point from which lines lead to parts.
#[derive(Clone, Copy)]
struct Outlet {
    x: usize,
    y: usize,
    is_alternative: bool,
}

fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    text.chars().take(most - 1).chain(['…']).collect()
}

impl Node<'_> {
    pub fn status(&self) -> String {
        self.subject.status.map_or("unknown".to_owned(), word)
    }

    pub fn short_id(&self) -> String {
        shortened(self.subject.id, LONGEST_ID)
    }

    pub fn short_text(&self) -> String {
        let Subject { text, noun, .. } = self.subject;
        let text = match self.elsewhere {
            Some(place) => place.to_owned(),
            None if text.is_empty() => format!("A {noun}"),
            None => text.to_owned(),
        };
        shortened(&text, (self.width - BESIDE_TEXT) / TEXT_CHARACTER)
    }
}

fn subjects(results: &RunResults) -> HashMap<&str, Subject<'_>> {
    let requirements = results.requirements.iter().map(|it| Subject {
        text: &it.text,
        status: Some(it.status),
        ..Subject::unlisted(&it.id)
    });
    let scenarios = results.scenarios.iter().map(|it| Subject {
        noun: "scenario",
        text: it.description.as_deref().unwrap_or_default(),
        status: Some(it.status),
        ..Subject::unlisted(&it.name)
    });
    let goals = results.goals.iter().map(|it| Subject {
        id: &it.id,
        noun: "goal",
        text: &it.text,
        status: Some(it.status),
        parts: it.parts.as_ref(),
    });
    requirements.chain(scenarios).chain(goals).map(|subject| (subject.id, subject)).collect()
}

impl<'a> Subject<'a> {
    fn unlisted(id: &'a str) -> Self {
        Subject { id, noun: "requirement", text: "", status: None, parts: None }
    }
}

/// The ids in a refinement, in order.
pub fn part_ids(refinement: &Refinement) -> Vec<&str> {
    match refinement {
        Refinement::Part(id) => vec![id],
        Refinement::All(parts) | Refinement::Any(parts) => {
            parts.iter().flat_map(part_ids).collect()
        }
    }
}

impl<'a> Graph<'a> {
    pub fn new(results: &'a RunResults, links: &Links) -> Self {
        let subjects = subjects(results);
        let refinements = results.goals.iter().filter_map(|goal| goal.parts.as_ref());
        let parts: HashSet<_> = refinements.flat_map(part_ids).collect();
        let (tops, others): (Vec<_>, Vec<_>) =
            results.goals.iter().map(|goal| goal.id.as_str()).partition(|id| !parts.contains(id));
        let mut graph = Graph { height: MARGIN, ..Graph::default() };
        let find = |id| {
            let subject = subjects.get(id).copied().unwrap_or(Subject::unlisted(id));
            (subject, links.to(Kind::Requirement, id).anchor)
        };
        for goal in tops.into_iter().chain(others) {
            graph.roots.push_back(goal);
            while let Some(root) = graph.roots.pop_front() {
                if !graph.drawn.contains(root) {
                    graph.add_tree(root, &find);
                }
            }
        }
        graph
    }

    fn add_tree(&mut self, root: &'a str, find: &impl Fn(&'a str) -> Linked<'a>) {
        let mut pending = Vec::from_iter(self.add_node(find(root), MARGIN));
        while let Some((refinement, from)) = pending.pop() {
            let (x, y) = (from.x + GAP, self.height + NODE_HEIGHT / 2);
            let path = format!("M{} {}h{}V{y}H{x}", from.x, from.y, GAP / 2);
            self.edges.push(Edge { path, is_alternative: from.is_alternative });
            match refinement {
                Refinement::Part(id) => pending.extend(self.add_node(find(id), x)),
                Refinement::All(parts) | Refinement::Any(parts) => {
                    let is_alternative = matches!(refinement, Refinement::Any(_));
                    self.joints.push(Joint {
                        word: if is_alternative { "or" } else { "and" },
                        x,
                        y,
                    });
                    let outlet = Outlet { x: x + JOINT_WIDTH, y, is_alternative };
                    pending.extend(parts.iter().rev().map(|part| (part, outlet)));
                    if parts.is_empty() {
                        self.end_row(outlet.x);
                    }
                }
            }
        }
        self.height += GAP;
    }

    /// Adds a node to the present row, and gives its parts if they are to be drawn beside it.
    fn add_node(
        &mut self,
        (subject, anchor): Linked<'a>,
        x: usize,
    ) -> Option<(&'a Refinement, Outlet)> {
        let for_id = subject.id.chars().count().min(LONGEST_ID) * ID_CHARACTER + BESIDE_ID;
        let needed = for_id.max(GOAL_WIDTH) + 2 * GAP + JOINT_WIDTH + LEAF_WIDTH;
        let elsewhere = if self.drawn.contains(subject.id) {
            Some("Shared, and drawn above")
        } else if subject.parts.is_some() && x > MARGIN && x + needed > PAGE_WIDTH {
            self.roots.push_back(subject.id);
            Some("Continued below")
        } else {
            self.drawn.insert(subject.id);
            None
        };
        let (y, parts) = (self.height, subject.parts.filter(|_| elsewhere.is_none()));
        let width = for_id.max(if parts.is_some() { GOAL_WIDTH } else { LEAF_WIDTH });
        self.nodes.push(Node { subject, anchor, elsewhere, x, y, width });
        if parts.is_none() {
            self.end_row(x + width);
        }
        Some((parts?, Outlet { x: x + width, y: y + NODE_HEIGHT / 2, is_alternative: false }))
    }

    fn end_row(&mut self, right: usize) {
        self.width = self.width.max(right + MARGIN);
        self.height += ROW;
    }
}
