//! Compiles terms and statements to closures over a [`Frame`].
//!
//! Whatever may have several outcomes is compiled with what comes after it, which it runs once
//! for each. Every variable has a slot that is written once on a path, so nothing is undone on
//! the way back.

mod binder;
mod blend;
mod enumerate;
mod formula;
mod frame;
mod hoist;
mod landmarks;
mod operation;
mod operator;
mod outcome;
mod repetition;
mod sample;
mod search;
mod seen;
mod sequence;
mod space;
mod stmt;

use std::rc::Rc;
use std::sync::Arc;

use reqwright_model::{Model, Op, Span, VarId};

pub use formula::Formula;
pub use frame::{Cause, Frame, Halt, Outputs};
pub use landmarks::Landmarks;
pub use operation::{Mode, Program};

use crate::term::{Form, Term, Terms};
use crate::value::{MAX_ELEMENTS, Word};

/// How much work may go into finding a constant's value while compiling.
const FOLDING_WORK: u64 = 2_000_000;

type Run<T> = dyn Fn(&mut Frame) -> Result<T, Halt> + Send + Sync;

/// What gives a value. The two simplest kinds need no call.
pub enum Code {
    Const(Word),
    Slot(usize),
    Run(Box<Run<Word>>),
}

impl Code {
    fn new(run: impl Fn(&mut Frame) -> Result<Word, Halt> + Send + Sync + 'static) -> Code {
        Code::Run(Box::new(run))
    }

    #[inline(always)]
    pub fn eval(&self, frame: &mut Frame) -> Result<Word, Halt> {
        match self {
            Code::Const(word) => Ok(*word),
            Code::Slot(slot) => Ok(frame.slots[*slot]),
            Code::Run(run) => run(frame),
        }
    }
}

/// The rest of a path.
type Next = Arc<Run<()>>;

fn then(run: impl Fn(&mut Frame) -> Result<(), Halt> + Send + Sync + 'static) -> Next {
    Arc::new(run)
}

#[derive(Clone, Copy, PartialEq)]
struct Place {
    slot: usize,
    /// For a variable that may be read before it is written: the slot that says whether it was.
    flag: Option<usize>,
}

/// Where each variable is, innermost first.
#[derive(Clone, Default)]
struct Scope(Option<Rc<(Places, Scope)>>);

type Places = rustc_hash::FxHashMap<VarId, Place>;

impl Scope {
    fn with(&self, places: impl IntoIterator<Item = (VarId, Place)>) -> Scope {
        Scope(Some(Rc::new((places.into_iter().collect(), self.clone()))))
    }

    fn find(&self, variable: VarId) -> Option<Place> {
        let mut levels = std::iter::successors(self.0.as_ref(), |level| level.1.0.as_ref());
        levels.find_map(|level| level.0.get(&variable).copied())
    }

    fn place(&self, variable: VarId) -> Place {
        self.find(variable).expect("the checker has resolved each name")
    }
}

struct Compiler<'a> {
    terms: &'a Terms,
    slots: usize,
    loops: usize,
    /// Whether some path has ended after a choice.
    may_repeat: bool,
    /// The searches that enclose what is being compiled, outermost first.
    preludes: Vec<hoist::Prelude>,
}

impl<'a> Compiler<'a> {
    /// The first `slots` slots are taken.
    fn new(terms: &'a Terms, slots: usize) -> Self {
        Self { terms, slots, loops: 0, may_repeat: false, preludes: Vec::new() }
    }

    fn slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    fn declare(&mut self, scope: &Scope, variable: VarId) -> (usize, Scope) {
        let slot = self.slot();
        (slot, scope.with([(variable, Place { slot, flag: None })]))
    }

    fn value(&mut self, term: &Term, scope: &Scope) -> Code {
        let listable =
            term.free.is_empty() && term.is_symbolic() && term.size < MAX_ELEMENTS as f64;
        match listable.then(|| fold(self.terms, term)).flatten() {
            Some(word) => Code::Const(word),
            None => self.hoisted(term, scope).unwrap_or_else(|| self.compute(term, scope)),
        }
    }

    /// A value that may go into another, or into a state.
    fn kept_value(&mut self, term: &Term, scope: &Scope) -> Code {
        let (code, layout) = (self.value(term, scope), term.layout.clone());
        if !layout.is_list() || matches!(code, Code::Const(_)) {
            return code;
        }
        Code::new(move |frame| code.eval(frame).map(|list| frame.heap.keep(&layout, list)))
    }

    fn compute(&mut self, term: &Term, scope: &Scope) -> Code {
        match &term.form {
            Form::Const(word) => Code::Const(*word),
            Form::Var(variable) => read(scope.place(*variable), term.span),
            Form::Op(op @ (Op::And | Op::Or), parts) => self.connective(*op, parts, scope),
            Form::Op(Op::If, parts) => {
                let [condition, then, otherwise] =
                    [0, 1, 2].map(|at| self.value(&parts[at], scope));
                Code::new(move |frame| {
                    if condition.eval(frame)? != 0 { &then } else { &otherwise }.eval(frame)
                })
            }
            Form::Op(Op::Holds, parts) => holds(self.value(&parts[0], scope)),
            Form::Op(op, operands) => self.operator(term, *op, operands, scope),
            &Form::Fault(why) => {
                let span = term.span;
                Code::new(move |frame| Err(frame.stop(Cause::Undefined(why), span)))
            }
            Form::IsFunction(relation) => self.is_function(relation, scope),
            Form::IsSequence(relation) => self.is_sequence(relation, scope),
            Form::Bind(binder, binding) => self.binder(*binder, binding, term, scope),
            Form::Let { variable, value, body } => {
                let value = self.value(value, scope);
                let (slot, scope) = self.declare(scope, variable.id());
                let body = self.value(body, &scope);
                Code::new(move |frame| {
                    frame.slots[slot] = value.eval(frame)?;
                    body.eval(frame)
                })
            }
        }
    }

    fn connective(&mut self, op: Op, parts: &[Term], scope: &Scope) -> Code {
        let deciding = Word::from(op == Op::Or);
        let parts: Vec<_> = parts.iter().map(|part| self.value(part, scope)).collect();
        Code::new(move |frame| {
            for part in &parts {
                if part.eval(frame)? == deciding {
                    return Ok(deciding);
                }
            }
            Ok(1 - deciding)
        })
    }
}

fn holds(predicate: Code) -> Code {
    Code::new(move |frame| {
        let stack = frame.stack.len();
        predicate.eval(frame).or_else(|halt| {
            frame.stack.truncate(stack);
            let fault = frame.problem.take_if(|it| matches!(it.cause, Cause::Undefined(_)));
            fault.map(|_| 0).ok_or(halt)
        })
    })
}

fn read(place: Place, span: Span) -> Code {
    let Some(flag) = place.flag else { return Code::Slot(place.slot) };
    Code::new(move |frame| match frame.slots[flag] {
        0 => Err(frame.stop(Cause::Undefined("the variable has not been given a value"), span)),
        _ => Ok(frame.slots[place.slot]),
    })
}

/// The value of a term with no free variables, if it is defined and cheap enough to find.
pub fn fold(terms: &Terms, term: &Term) -> Option<Word> {
    let mut compiler = Compiler::new(terms, 0);
    let code = compiler.compute(term, &Scope::default());
    let mut frame = Frame::new(terms, 0);
    frame.begin(compiler.slots, FOLDING_WORK);
    let value = code.eval(&mut frame).ok()?;
    Some(frame.heap.keep(&term.layout, value))
}

/// A predicate on the state.
pub struct Predicate {
    code: Code,
    slots: usize,
}

impl Predicate {
    /// `state` has the variables that are in the first slots of a frame.
    pub fn compile(terms: &Terms, state: &[VarId], predicate: &Term) -> Predicate {
        let mut compiler = Compiler::new(terms, state.len());
        let code = compiler.value(predicate, &state_scope(state));
        Predicate { code, slots: compiler.slots }
    }

    #[inline]
    pub fn holds(&self, frame: &mut Frame) -> Result<bool, Halt> {
        frame.begin(self.slots, frame::STEP_WORK);
        Ok(self.code.eval(frame)? != 0)
    }
}

fn state_scope(state: &[VarId]) -> Scope {
    Scope::default().with(state.iter().zip(0..).map(|(&id, slot)| (id, Place { slot, flag: None })))
}

/// All values of `variables` that satisfy the conjuncts, as rows of words in `frame.out.labels`.
pub fn solve(
    terms: &Terms,
    model: &Model,
    variables: &[VarId],
    conjuncts: Vec<Term>,
    frame: &mut Frame,
) -> Result<(), Halt> {
    let variables = terms.declare(model, variables);
    let mut compiler = Compiler::new(terms, 0);
    let search = compiler.search(&variables, conjuncts, &Scope::default(), |compiler, scope| {
        let values: Vec<_> =
            variables.iter().map(|variable| compiler.kept_value(variable, scope)).collect();
        let span = model.span;
        then(move |frame| frame.emit_label(&values).and_then(|()| frame.count_outcome(span)))
    });
    frame.begin(compiler.slots, frame::STEP_WORK);
    frame.out.clear();
    frame.finish(search.as_ref())
}
