//! The header of a machine, and its clauses.

use std::collections::HashMap;

use reqwright_model::Diagnostic;
use reqwright_model::syntax::Name;

use super::{Failed, Parsed, Parser};
use crate::ast::{Branch, Clauses, Machine, Members, Operation, Set};
use crate::lexer::{Clause, Kind, Token};
use crate::unsupported;

pub(super) const ONE_FILE: &str = "only a machine that is complete in one file can be read";

impl Parser<'_> {
    pub(super) fn machine(&mut self) -> Parsed<Machine> {
        let opener = self.token();
        self.machine_keyword()?;
        let name = self.label()?;
        let parameters = self.parameters();
        let mut machine = Machine {
            name,
            span: opener.span,
            has_unknown_declarations: opener.kind == Kind::Refinement || parameters.is_err(),
            clauses: Clauses { parameters: parameters.unwrap_or_default(), ..Clauses::default() },
        };
        let mut seen = HashMap::new();
        loop {
            if !self.at_clause_end() {
                self.stray_text("a clause or `END`");
                self.skip_until(Self::at_clause_end);
                machine.has_unknown_declarations = true;
            }
            let Kind::Clause(clause) = self.kind() else { break };
            // A keyword that broke the phrase before it may be no clause at all.
            let is_stray = self.last_fault == Some(self.position);
            self.is_damaged = false;
            let keyword = self.advance();
            let word = self.source(keyword.span);
            if let Some(first) = seen.insert(word, keyword.span).filter(|_| !is_stray) {
                let message = format!("this machine has two `{word}` clauses");
                let error = Diagnostic::error("duplicate-clause", keyword.span, message);
                self.diagnostics.push(error.with_label(first, "the first").with_hint("merge them"));
            }
            if self.clause(clause, keyword, opener, &mut machine.clauses).is_err() {
                self.skip_until(Self::at_clause_end);
                machine.has_unknown_declarations = true;
            }
        }
        if !self.eat(Kind::End) {
            let hint = "the machine, or a block in it, lacks its `END`";
            self.fail_once(self.unexpected("`END`").with_hint(hint));
            machine.has_unknown_declarations = true;
        }
        machine.span = self.since(opener.span);
        Ok(machine)
    }

    fn machine_keyword(&mut self) -> Parsed<()> {
        let span = self.span();
        match (self.kind(), self.source(span)) {
            (Kind::Machine, _) => {}
            (Kind::Refinement, word) => {
                let error = unsupported(span, &format!("`{word}` components"));
                self.diagnostics.push(error.with_hint(ONE_FILE));
            }
            (_, "DEFINITIONS") => return Err(self.fail(unsupported(span, "definition files"))),
            (_, "RULES_MACHINE") => return Err(self.fail(unsupported(span, "rules machines"))),
            _ => return Err(self.expected("`MACHINE`")),
        }
        self.advance();
        Ok(())
    }

    fn stray_text(&mut self, expected: &str) {
        let error = if self.at(Kind::End) {
            Diagnostic::error(
                "syntax",
                self.span(),
                "this `END` closes the machine, but more follows",
            )
            .with_hint("is there an `END` too many?")
        } else {
            self.unexpected(expected)
        };
        self.fail_once(error);
    }

    /// Fails when the clause may declare names that we have not learnt.
    fn clause(
        &mut self,
        clause: Clause,
        keyword: Token,
        opener: Token,
        clauses: &mut Clauses,
    ) -> Parsed<()> {
        match clause {
            Clause::Constraints => clauses.constraints.push(self.condition()),
            Clause::Properties => clauses.properties.push(self.condition()),
            Clause::Invariant => clauses.invariant.push(self.condition()),
            Clause::Assertions => clauses.assertions.extend(self.items_of(|p| Ok(p.condition()))?),
            Clause::Constants => clauses.constants.extend(self.declarations()?),
            Clause::Variables => clauses.variables.extend(self.declarations()?),
            Clause::Sets => clauses.sets.extend(self.items_of(Self::set)?),
            Clause::Definitions => {
                clauses.definitions.extend(self.entries(Self::definition)?.into_iter().flatten());
            }
            Clause::Initialisation => clauses.initialisation = Some(self.branch(keyword.span)),
            Clause::Operations => clauses.operations.extend(self.entries(Self::operation)?),
            Clause::Refines if opener.kind == Kind::Refinement => return Err(Failed),
            Clause::Refines | Clause::Unsupported => {
                let word = self.source(keyword.span);
                let error = unsupported(keyword.span, &format!("`{word}` clauses"));
                let hint = (word != "FREETYPES").then(|| ONE_FILE.to_owned());
                self.diagnostics.push(Diagnostic { hint, ..error });
                return Err(Failed);
            }
        }
        if self.at(Kind::SEMICOLON) {
            let hint = "conjuncts are joined by `&`, and no `;` ends a clause";
            return Err(self.fail_once(self.unexpected("a clause or `END`").with_hint(hint)));
        }
        Ok(())
    }

    fn declarations(&mut self) -> Parsed<Vec<Name>> {
        let names = self.names()?;
        if self.at_clause_end() || self.at(Kind::End) || self.misspelt_keyword().is_some() {
            return Ok(names);
        }
        Err(self.fail(self.unexpected("`,` or a clause").with_hint("list plain names: `a, b, c`")))
    }

    fn items_of<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::SEMICOLON) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn set(&mut self) -> Parsed<Set> {
        let name = self.name()?;
        let members = if !self.eat(Kind::EQUALS) {
            Members::Deferred
        } else if self.at(Kind::Name) {
            Members::Defined(self.take_name())
        } else {
            let opener = self.token();
            self.expect(Kind::OpenBrace, "{")?;
            let members = self.names()?;
            self.close(opener)?;
            Members::Listed(members)
        };
        if matches!(self.kind(), Kind::Comma | Kind::Name) && self.misspelt_keyword().is_none() {
            return Err(self.fail(self.unexpected("`;`").with_hint("sets are separated by `;`")));
        }
        Ok(Set { name, members })
    }

    /// Operations or definitions. All are tried, even when one fails.
    fn entries<T>(&mut self, entry: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut entries = Vec::new();
        loop {
            self.is_damaged = false;
            entries.push(entry(self));
            if entries.last().is_some_and(Result::is_ok) && self.is_header(self.position) {
                self.fail_once(self.unexpected("`;`").with_hint("put a `;` before this line"));
                continue;
            }
            if !self.at(Kind::SEMICOLON) && !self.at_clause_end() {
                self.stray_text("`;`, a clause or `END`");
            }
            if self.is_damaged {
                self.skip_until(Self::at_boundary);
            }
            if !self.eat(Kind::SEMICOLON) {
                return entries.into_iter().collect();
            }
        }
    }

    fn operation(&mut self) -> Parsed<Operation> {
        let (position, start) = (self.position, self.span());
        let mut results = Vec::new();
        if matches!(self.kind_at(position + 1), Kind::Comma | Kind::Returns) {
            results = self.names()?;
            self.expect(Kind::Returns, "<--")?;
        }
        let name = self.label()?;
        let parameters = self.parameters()?;
        if self.source(self.span()) == "ref" {
            return Err(self.fail(unsupported(self.span(), "refined operations")));
        }
        self.expect(Kind::EQUALS, "=")?;
        let definition = Branch { head: self.since(start), body: self.parallel_chain() };
        Ok(Operation { name, parameters, results, definition })
    }
}
