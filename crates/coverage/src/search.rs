//! Breadth-first search over marked steps.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use hashbrown::HashSet;
use reqwright_engine::{Limit, State, Step, Stepper};

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub max_states: u64,
    pub max_transitions: u64,
    pub max_time: Duration,
    /// How much the interned values may grow.
    pub max_bytes: usize,
}

impl Bounds {
    /// For the small searches that are made many times in a run.
    pub const SIDE_SEARCH: Bounds = Bounds {
        max_states: 50_000,
        max_transitions: 1_000_000,
        max_time: Duration::from_secs(10),
        max_bytes: 32 << 20,
    };
}

#[derive(Clone, Debug)]
pub struct Route {
    pub start: State,
    pub steps: Vec<Step>,
}

impl Route {
    /// The state after the first `count` steps.
    pub fn state_after(&self, count: usize) -> &State {
        self.steps[..count].last().map_or(&self.start, |step| &step.next)
    }

    pub fn end(&self) -> &State {
        self.state_after(self.steps.len())
    }

    pub fn then(mut self, step: &Step) -> Route {
        self.steps.push(step.clone());
        self
    }
}

enum Node {
    Start(State),
    After { parent: usize, depth: usize, step: Step },
}

/// The states found, each with a shortest route.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
}

impl Tree {
    pub fn state(&self, node: usize) -> &State {
        match &self.nodes[node] {
            Node::Start(state) => state,
            Node::After { step, .. } => &step.next,
        }
    }

    pub fn depth(&self, node: usize) -> usize {
        match self.nodes[node] {
            Node::Start(_) => 0,
            Node::After { depth, .. } => depth,
        }
    }

    pub fn route(&self, mut node: usize) -> Route {
        let mut steps = Vec::new();
        while let Node::After { parent, step, .. } = &self.nodes[node] {
            steps.push(step.clone());
            node = *parent;
        }
        steps.reverse();
        Route { start: self.state(node).clone(), steps }
    }
}

/// Shows `visit` each state with its steps, nearest first. It may remove steps that are not to be
/// followed. The error is the limit that was hit, or `None` if every state was seen in full.
pub fn search<T>(
    stepper: &mut Stepper,
    starts: impl IntoIterator<Item = State>,
    bounds: Bounds,
    mut visit: impl FnMut(&Tree, usize, &mut Vec<Step>) -> ControlFlow<T>,
) -> Result<T, Option<Limit>> {
    let (mut seen, mut steps, began) = (HashSet::new(), Vec::new(), Instant::now());
    let starts = starts.into_iter().filter(|state| seen.insert(state.clone()));
    let mut tree = Tree { nodes: starts.map(Node::Start).collect() };
    let (mut limit, mut transitions, mut node) = (None, 0, 0);
    let bytes_before = stepper.machine.interned_bytes();
    while node < tree.nodes.len() {
        if transitions >= bounds.max_transitions {
            return Err(Some(Limit::Transitions(bounds.max_transitions)));
        } else if began.elapsed() > bounds.max_time {
            return Err(Some(Limit::Time(bounds.max_time)));
        } else if stepper.machine.interned_bytes() - bytes_before > bounds.max_bytes {
            return Err(Some(Limit::Memory(bounds.max_bytes)));
        }
        let trouble = stepper.steps(tree.state(node), &mut steps);
        limit = limit.or(trouble.map(Limit::Trouble));
        transitions += steps.len() as u64;
        if let ControlFlow::Break(found) = visit(&tree, node, &mut steps) {
            return Ok(found);
        }
        for step in steps.drain(..) {
            if step.next == *tree.state(node) || seen.contains(&step.next) {
                continue;
            } else if tree.nodes.len() as u64 >= bounds.max_states {
                limit = Some(Limit::States(bounds.max_states));
            } else {
                seen.insert(step.next.clone());
                tree.nodes.push(Node::After { parent: node, depth: tree.depth(node) + 1, step });
            }
        }
        node += 1;
    }
    Err(limit)
}

/// A shortest route that takes only `usable` steps before its last, which is `wanted`.
pub fn route_to(
    stepper: &mut Stepper,
    starts: impl IntoIterator<Item = State>,
    usable: impl Fn(&Step) -> bool,
    wanted: impl Fn(&State, &Step) -> bool,
) -> Option<Route> {
    let visit = |tree: &Tree, node, steps: &mut Vec<Step>| {
        if let Some(last) = steps.iter().find(|step| wanted(tree.state(node), step)) {
            return ControlFlow::Break(tree.route(node).then(last));
        }
        steps.retain(&usable);
        ControlFlow::Continue(())
    };
    search(stepper, starts, Bounds::SIDE_SEARCH, visit).ok()
}
