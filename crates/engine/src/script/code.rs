//! The instructions that scenarios compile to.

use std::collections::BTreeSet;

use reqwright_model::{MarkId, OperationId, Relation, ScenarioId, Span, VarId};

use super::openings::Openings;
use crate::compile::{Formula, Program};

pub type Address = usize;
/// The position of a local variable among those of its scenario.
pub type Slot = usize;

pub struct Script {
    /// The state variable that holds the threads.
    pub variable: VarId,
    pub lines: Vec<Line>,
    pub owners: Vec<Owner>,
    /// Where each scenario's code starts.
    pub entries: Vec<Address>,
    /// For each operation, whether it is a request or a signal that needs no scenario.
    pub is_free: Vec<bool>,
    /// For each operation, whether the test may call it though no scenario expects it.
    pub is_unbidden: Vec<bool>,
    /// The operations that some `never` or deadline watches for.
    pub watched: BTreeSet<OperationId>,
}

/// A scenario that starts by itself, or an operation whose body interacts.
pub struct Owner {
    pub entry: Address,
    pub operation: Option<OperationId>,
    /// The operations of its steps, and of its episodes' steps.
    pub names: BTreeSet<OperationId>,
    /// It begins with `never`, and so runs once, from the start.
    pub starts_at_once: bool,
}

pub struct Line {
    pub instruction: Instruction,
    /// Where it goes, if not to the next line.
    pub target: Address,
    /// How many local variables are in scope.
    pub depth: usize,
    /// The `Interruptible` lines around it in its own thread, outermost first.
    pub interrupts: Vec<Address>,
    /// Whether the thread that stands here is an obligation that its scenario has left behind.
    pub is_detached: bool,
    pub span: Span,
    pub mark: Option<MarkId>,
    pub scenario: Option<ScenarioId>,
}

pub enum Instruction {
    /// Only brings the local variables to its depth.
    Pass,
    Jump,
    Mark(MarkId),
    Set(Slot, Formula),
    Do(Fragment),
    /// Gives the next `count` local variables any values that the fragment allows.
    Choose {
        fragment: Fragment,
        count: usize,
        is_required: bool,
    },
    Assert(Formula),
    /// Goes to the target if the condition is false.
    Branch {
        condition: Formula,
        decision: Option<MarkId>,
        probes: Vec<(Formula, MarkId)>,
    },
    Fork(Vec<Address>),
    Await(Box<Matcher>),
    Never {
        forbidden: Box<Matcher>,
        until: Box<Matcher>,
    },
    /// While the thread is in the lines that name this one, the step sends it to the target.
    Interruptible(Box<Matcher>),

    /// The head of a `repeat`. The slots from this one on hold the count and its bounds.
    Round {
        count: Slot,
        is_bounded: bool,
        marks: Vec<(u32, MarkId)>,
    },
    Count {
        count: Slot,
        is_bounded: bool,
    },

    /// Lists a sequence's items in the first slot of an [`AnyOrder`].
    List(AnyOrder, Formula),
    /// Deals with the bodies that need no step. A `Pick` follows.
    Sweep(AnyOrder),
    /// Its body follows, and the target is after the loop.
    Pick(AnyOrder, Openings),
    /// The end of the body. The target is the `Sweep`, or else the `Pick`.
    Picked(AnyOrder),

    /// Starts a scenario. A `Resume` follows.
    Episode {
        scenario: ScenarioId,
        arguments: Vec<Formula>,
    },
    /// Waits for the episode, and puts its result in the slot.
    Resume(Option<Slot>),
    /// Starts parts at these addresses. A `Join` or an `Owe` follows.
    Spawn(Vec<Address>),
    /// Starts a part at the target for each item. A `Join` follows.
    Interleave(Formula),
    /// Waits for the parts, and goes to the target.
    Join(Parts),
    /// Waits for its one part until the deadline, and goes to the target.
    Owe(Due),
    /// Leaves the next line to a new thread, and goes to the target.
    Detach,
    /// The end of an operation's body, which waits for the call to return.
    Yield,
    End,
}

pub struct Parts {
    pub relations: Vec<Relation>,
    /// Whether a part may put off its start for as long as another is under way.
    pub may_take_turns: bool,
}

pub enum Due {
    Before(Box<Matcher>),
    /// The slot holds the instant.
    At(Slot, MarkId),
}

/// The first of the slots of a loop in any order.
#[derive(Clone, Copy, PartialEq)]
pub struct AnyOrder(pub Slot);

impl AnyOrder {
    /// The list of the items whose bodies are still to run.
    pub fn remaining(self) -> Slot {
        self.0
    }

    /// The list of those whose bodies could have run unseen and to no effect.
    pub fn excused(self) -> Slot {
        self.0 + 1
    }

    pub fn item(self) -> Slot {
        self.0 + 2
    }
}

/// Statements with no step in them. The program's parameters are the local variables in `slots`,
/// and then any that it chooses.
pub struct Fragment {
    pub program: Program,
    pub slots: Vec<Slot>,
}

/// A pattern. Its formulas read the local variables, and then a step's arguments and results.
pub struct Matcher {
    pub operation: OperationId,
    pub mark: MarkId,
    /// How many local variables they read.
    pub depth: usize,
    pub on_arguments: Formula,
    pub on_results: Formula,
    pub bindings: Vec<(Slot, Formula)>,
    /// Finds the arguments that fit, and the answers if the test is free to choose them.
    pub lister: Fragment,
    /// Finds the answers that fit, for given arguments.
    pub answerer: Option<Program>,
}
