//! Quantifiers, comprehensions, sums and products.

use reqwright_model::{Binder, Op, Span};

use super::{Cause, Code, Compiler, Frame, Halt, Next, Run, Scope, then};
use crate::term::{Binding, Term};
use crate::value::{EMPTY, Layout, MAX_ELEMENTS, NoValue, Word, integer, real};

/// How many values a variable may have before a binder gives up on trying them all.
pub(super) const EXACT_BREADTH: u64 = MAX_ELEMENTS as u64;

impl Frame {
    /// Runs a search whose answer may need every value. Gives the place that was sampled, if any.
    #[inline]
    fn exhaust(&mut self, search: &Run<()>) -> Result<Option<Span>, Halt> {
        let outer = (std::mem::replace(&mut self.breadth, EXACT_BREADTH), self.cut.take());
        let top = self.heap.top;
        let result = self.finish(search);
        self.heap.top = top;
        self.breadth = outer.0;
        let cut = std::mem::replace(&mut self.cut, outer.1);
        result.map(|()| cut)
    }

    #[inline]
    fn exhaust_all(&mut self, search: &Run<()>) -> Result<(), Halt> {
        self.exhaust(search)?.map_or(Ok(()), |span| Err(self.stop(Cause::SAMPLED, span)))
    }
}

impl Compiler<'_> {
    pub(super) fn binder(
        &mut self,
        binder: Binder,
        binding: &Binding,
        term: &Term,
        scope: &Scope,
    ) -> Code {
        let Binding { variables, condition, body } = binding;
        let (layout, span) = (term.layout.clone(), term.span);
        let total = self.slot();
        let mut search = |gather: &dyn Fn(Code) -> Next| {
            self.search(variables, condition.conjuncts(), scope, |compiler, scope| {
                gather(compiler.value(body, scope))
            })
        };
        match binder {
            Binder::Exists => self.witness(variables, condition.conjuncts(), None, scope),
            Binder::ForAll => {
                // What a counterexample must make false may be what bounds it.
                let cases = body.disjuncts();
                let (total, rest) = cases.split_at(cases.iter().take_while(|c| !c.partial).count());
                let mut conjuncts = condition.conjuncts();
                conjuncts.extend(total.iter().flat_map(|case| self.terms.not(case).conjuncts()));
                let unless = self.terms.or(rest.to_vec(), span);
                let counterexample = self.witness(variables, conjuncts, Some(&unless), scope);
                Code::new(move |frame| Ok(1 - counterexample.eval(frame)?))
            }
            Binder::Sum | Binder::Product => {
                let search = search(&|body| {
                    let layout = layout.clone();
                    then(move |frame| {
                        let (value, so_far) = (body.eval(frame)?, frame.slots[total]);
                        let computed = match binder {
                            Binder::Sum if layout.is_real() => {
                                real::arithmetic(&frame.heap.store, Op::Add, so_far, value)
                            }
                            Binder::Sum => Ok(integer::add(&frame.heap.store, so_far, value)),
                            _ => integer::multiply(&frame.heap.store, so_far, value),
                        };
                        let so_far = frame.defined(computed, span)?;
                        frame.slots[total] = frame.keep(&layout, so_far, span)?;
                        Ok(())
                    })
                });
                accumulate(search, total, Word::from(binder == Binder::Product))
            }
            Binder::Collect => {
                let search = search(&|body| gather(body, &layout, total, span));
                collect(search, layout, total)
            }
            Binder::Let => {
                let values = Layout::set(&layout);
                let search = search(&|body| gather(body, &values, total, span));
                let all = collect(search, values.clone(), total);
                Code::new(move |frame| {
                    let all = all.eval(frame)?;
                    let only = match (
                        frame.heap.elements(&values, all).next(),
                        frame.heap.size(&values, all),
                    ) {
                        (Some(value), 1) => Ok(value),
                        (None, _) => Err(NoValue::Undefined("no value fits")),
                        _ => Err(NoValue::Undefined("several values fit")),
                    };
                    frame.defined(only, span)
                })
            }
        }
    }

    /// Whether some values satisfy the conjuncts and, if `unless` is given, make it false.
    pub(super) fn witness(
        &mut self,
        variables: &[Term],
        conjuncts: Vec<Term>,
        unless: Option<&Term>,
        scope: &Scope,
    ) -> Code {
        let found = self.slot();
        // Other values may yet be undefined, and the order of the search must not decide that.
        let may_stop = !conjuncts.iter().chain(unless).any(|term| term.partial);
        let search = self.search(variables, conjuncts, scope, |compiler, scope| {
            let unless = unless.map_or(Code::Const(0), |body| compiler.value(body, scope));
            then(move |frame| {
                if unless.eval(frame)? != 0 {
                    return Ok(());
                }
                frame.slots[found] = 1;
                if may_stop { Err(Halt::Done) } else { Ok(()) }
            })
        });
        Code::new(move |frame| {
            frame.slots[found] = 0;
            match (frame.exhaust(search.as_ref())?, frame.slots[found]) {
                (Some(sampled), 0) => Err(frame.stop(Cause::SAMPLED, sampled)),
                (_, found) => Ok(found),
            }
        })
    }

    /// Lists a set by going through its description.
    pub(super) fn listed(&mut self, set: &Term, scope: &Scope) -> Code {
        let (search, total) = self.gather_elements(set, scope);
        collect(search, set.layout.clone(), total)
    }

    /// The set, or a sample of it if it is huge. A sample is noted in the frame.
    pub(super) fn sampled(&mut self, set: &Term, scope: &Scope) -> Code {
        const SAMPLE_BREADTH: u64 = 16;
        if !set.is_huge() {
            return self.value(set, scope);
        }
        let search = self.stacked(set, set.span, scope);
        let layout = set.layout.clone();
        Code::new(move |frame| {
            let (start, breadth) =
                (frame.stack.len(), std::mem::replace(&mut frame.breadth, SAMPLE_BREADTH));
            let result = frame.branch(search.as_ref());
            frame.breadth = breadth;
            result.map(|()| {
                frame.heap.build(&layout, |_, out| out.extend(frame.stack.drain(start..)))
            })
        })
    }

    /// Puts a set's elements on the stack, in the order in which they are tried.
    pub(super) fn stacked(&mut self, set: &Term, span: Span, scope: &Scope) -> Next {
        let element = self.terms.fresh(set.layout.element(), span);
        self.each(&element, set, scope, &mut |compiler, scope| {
            push(compiler.value(&element, scope), element.layout.clone(), span)
        })
    }

    fn gather_elements(&mut self, set: &Term, scope: &Scope) -> (Next, usize) {
        let (element, total) = (self.terms.fresh(set.layout.element(), set.span), self.slot());
        let search = self.each(&element, set, scope, &mut |compiler, scope| {
            gather(compiler.value(&element, scope), &set.layout, total, set.span)
        });
        (search, total)
    }
}

/// Adds an element to a set: for a mask in the slot `total`, and for a list on the stack.
fn gather(element: Code, set: &Layout, total: usize, span: Span) -> Next {
    if set.is_mask() {
        return then(move |frame| {
            element.eval(frame).map(|element| frame.slots[total] |= 1 << element)
        });
    }
    push(element, set.element().clone(), span)
}

fn push(element: Code, layout: Layout, span: Span) -> Next {
    then(move |frame| {
        let element = element.eval(frame).and_then(|element| frame.keep(&layout, element, span))?;
        frame.stack.push(element);
        if frame.stack.len() < MAX_ELEMENTS {
            Ok(())
        } else {
            Err(frame.stop(Cause::TOO_LARGE, span))
        }
    })
}

fn accumulate(search: Next, total: usize, start: Word) -> Code {
    Code::new(move |frame| {
        frame.slots[total] = start;
        frame.exhaust_all(search.as_ref())?;
        Ok(frame.slots[total])
    })
}

fn collect(search: Next, set: Layout, total: usize) -> Code {
    if set.is_mask() {
        return accumulate(search, total, EMPTY);
    }
    Code::new(move |frame| {
        let start = frame.stack.len();
        frame.exhaust_all(search.as_ref())?;
        Ok(frame.heap.build(&set, |_, out| out.extend(frame.stack.drain(start..))))
    })
}
