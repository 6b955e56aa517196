//! Expressions over the state, and over values that their user keeps.

use reqwright_model::VarId;

use super::frame::STEP_WORK;
use super::{Code, Compiler, Frame, Halt, Place, Scope};
use crate::term::{Term, Terms};
use crate::value::{Layout, Word};

pub struct Formula {
    code: Code,
    layout: Layout,
    slots: usize,
}

impl Formula {
    /// `variables` has what is in each of the first slots of a frame, starting with the state.
    pub fn compile(terms: &Terms, variables: Vec<Option<VarId>>, term: &Term) -> Formula {
        let mut compiler = Compiler::new(terms, variables.len());
        let places = variables.into_iter().zip(0..);
        let places = places.filter_map(|(id, slot)| Some((id?, Place { slot, flag: None })));
        let code = compiler.kept_value(term, &Scope::default().with(places));
        Formula { code, layout: term.layout.clone(), slots: compiler.slots }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn as_const(&self) -> Option<Word> {
        match self.code {
            Code::Const(word) => Some(word),
            _ => None,
        }
    }

    /// The state is loaded, and `values` go in the slots from `first` on.
    pub fn value(
        &self,
        frame: &mut Frame,
        first: usize,
        values: [&[Word]; 2],
    ) -> Result<Word, Halt> {
        frame.begin(self.slots, STEP_WORK);
        let slots = frame.slots[first..].iter_mut();
        slots.zip(values.into_iter().flatten()).for_each(|(slot, &value)| *slot = value);
        self.code.eval(frame)
    }
}
