//! A file, and its declarations.

use reqwright_model::syntax::Name;
use reqwright_model::{Diagnostic, Span, nearest_name};

use super::{Failed, Parsed, Parser};
use crate::ast::{Declaration, DeclarationKind, Parts, RoutineKind};
use crate::lexer::Kind;
use crate::words;

impl Parser<'_> {
    pub(super) fn file(&mut self) -> Vec<Declaration> {
        let mut declarations = Vec::new();
        loop {
            while self.eat(Kind::Semicolon) {}
            if self.at(Kind::EndOfFile) {
                return declarations;
            }
            let start = self.position;
            match self.nested(|parser| parser.described(Self::declaration)) {
                Ok(declaration) => declarations.push(declaration),
                Err(Failed) => self.skip_declaration(start),
            }
        }
    }

    fn skip_declaration(&mut self, start: usize) {
        self.skip_item(start);
        let is_stray = |parser: &Self| {
            let is_keyword =
                parser.at_declaration() || words::UNSUPPORTED.contains(&parser.source(0));
            let looks_like_one =
                parser.token().indent == 0 && parser.is_name(0) && parser.is_name(1);
            !(is_keyword || looks_like_one || parser.at(Kind::Tag) || parser.at_word("invariant"))
        };
        while !self.at(Kind::EndOfFile) && is_stray(self) {
            self.skip_item(self.position);
        }
    }

    /// A declaration with the `///` lines and the tags that lead it, in either order.
    pub(super) fn described(
        &mut self,
        declaration: impl FnOnce(&mut Self) -> Parsed<DeclarationKind>,
    ) -> Parsed<Declaration> {
        let start = self.position;
        let tags = self.tags();
        let lines = (start..=self.position).filter_map(|index| self.descriptions.remove(&index));
        let description =
            lines.flatten().filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        let description = Some(description).filter(|words| !words.is_empty());
        let keyword = self.span();
        Ok(Declaration { kind: declaration(self)?, span: self.since(keyword), description, tags })
    }

    fn declaration(&mut self) -> Parsed<DeclarationKind> {
        let (word, keyword) = (self.source(0), self.span());
        let is_each = word == "scenario" && self.source(1) == "each" && self.is_name(2);
        if is_each || words::UNSUPPORTED.contains(&word) {
            self.advance();
            self.advance_if(is_each);
            let word = if is_each { "scenario each" } else { word };
            let message = format!("this version does not support `{word}`");
            return Err(self.fail(Diagnostic::error("unsupported", self.since(keyword), message)));
        }
        if !words::DECLARATIONS.contains(&word) {
            return Err(self.not_a_declaration());
        }
        self.advance();
        let kind = self.after_declaring(word)?;
        if !self.token().starts_line && !self.at(Kind::Semicolon) {
            return Err(self.expected("the end of the line"));
        }
        Ok(kind)
    }

    fn not_a_declaration(&mut self) -> Failed {
        let word = self.source(0);
        if self.kind().is_closer() {
            let message = format!("this `{word}` closes nothing");
            return self.fail(Diagnostic::error("syntax", self.span(), message));
        }
        let near = || nearest_name(word, words::DECLARATIONS).filter(|_| self.at(Kind::Word));
        let hint = match words::declaration_advice(word) {
            Some(advice) => advice.to_owned(),
            None if words::STATEMENTS.contains(&word) || self.is_used_as_name() => {
                "a statement belongs in the braces of an operation or a scenario".to_owned()
            }
            None => near().map_or_else(
                || "one starts with a word such as `var`, `operation` or `scenario`".to_owned(),
                |near| format!("did you mean `{near}`?"),
            ),
        };
        let failed = self.expected_as_in("a declaration", &hint);
        if word == "MACHINE" {
            self.give_up();
        }
        failed
    }

    fn after_declaring(&mut self, word: &str) -> Parsed<DeclarationKind> {
        Ok(match word {
            "model" => {
                let name = self.name()?;
                let parameters =
                    self.at(Kind::Less).then(|| self.angled(Self::name)).transpose()?;
                DeclarationKind::Model { name, parameters: parameters.unwrap_or_default() }
            }
            "import" => DeclarationKind::Import(self.string("a file's path")?),
            "requirement" => {
                DeclarationKind::Requirement { id: self.id()?, text: self.string("its text")?.text }
            }
            "requirements" => {
                self.expect("from")?;
                DeclarationKind::RequirementsFrom(self.string("a file's path")?)
            }
            "goal" => {
                let (id, text) = (self.id()?, self.string("its text")?.text);
                let parts = self.eat(Kind::Assign).then(|| self.parts()).transpose()?;
                DeclarationKind::Goal { id, text, parts }
            }
            "enum" => {
                DeclarationKind::Enum { name: self.name()?, members: self.braced(Self::member)? }
            }
            "record" => {
                DeclarationKind::Record { name: self.name()?, fields: self.braced(Self::field)? }
            }
            "type" => {
                let name = self.name()?;
                self.expect("=")?;
                DeclarationKind::Alias { name, ty: self.ty()? }
            }
            "opaque" => {
                self.expect("type")?;
                DeclarationKind::Opaque(self.name()?)
            }
            "const" => {
                let (name, ty) = (self.name()?, self.annotation()?);
                if !self.eat(Kind::Assign) {
                    return Err(
                        self.expected_as_in("`=`", "a value that each test chooses is `given`")
                    );
                }
                DeclarationKind::Const { name, ty, value: self.expression()? }
            }
            "given" => {
                let field = self.field()?;
                if self.at(Kind::Assign) {
                    let hint = "a fixed value is a `const`";
                    return Err(self.refuse(self.span(), "each test chooses a `given`", hint));
                }
                DeclarationKind::Given { name: field.name, ty: field.ty }
            }
            "var" => {
                let (name, ty) = (self.name()?, self.annotation()?);
                let value = self.eat(Kind::Assign).then(|| self.expression()).transpose()?;
                if ty.is_none() && value.is_none() {
                    let hint = "give it a type, a starting value or both";
                    return Err(self.expected_as_in("`:` or `=`", hint));
                }
                DeclarationKind::Var { name, ty, value }
            }
            "invariant" => {
                // Its name is for the model's readers alone.
                self.advance_if(self.is_name(0) && self.peek(1).kind == Kind::Colon);
                self.eat(Kind::Colon);
                DeclarationKind::Invariant { predicate: self.expression()? }
            }
            "fn" => self.routine(RoutineKind::Function)?,
            "operation" => self.routine(RoutineKind::Operation)?,
            "query" => self.routine(RoutineKind::Query)?,
            "event" => self.routine(RoutineKind::Event)?,
            "internal" => {
                self.expect("event")?;
                self.routine(RoutineKind::Internal)?
            }
            "actor" => self.actor()?,
            "timer" => self.timer()?,
            _ => self.routine(RoutineKind::Scenario)?,
        })
    }

    /// A requirement's id: as many tokens as touch each other.
    fn id(&mut self) -> Parsed<Name> {
        let start = self.span();
        let is_part = |parser: &Self| {
            use Kind::{Dot, Minus, Number, Range, Word};
            matches!(parser.kind(), Word | Number | Minus | Dot | Range)
        };
        if !is_part(self) || self.token().starts_line && self.at_declaration() {
            let hint = "an id is made of letters, digits, `_`, `-` and `.`, such as `SYS-4.2`";
            let error = self.unexpected("an id").with_hint(hint);
            return Err(self.fail(error));
        }
        self.advance();
        while self.advance_if(is_part(self) && self.touches(0)) {}
        let span: Span = self.since(start);
        Ok(Name { text: self.text[span.range()].to_owned(), span })
    }

    fn parts(&mut self) -> Parsed<Parts> {
        let join = |mut parts: Vec<Parts>, join: fn(_) -> _| match parts.len() {
            1 => parts.remove(0),
            _ => join(parts),
        };
        let part = |parser: &mut Self| match parser.kind() {
            Kind::OpenParen => parser.nested(|parser| parser.bracketed(Self::parts)),
            _ => parser.id().map(Parts::One),
        };
        let all = |parser: &mut Self| {
            Ok(join(parser.separated(part, |parser| parser.eat_word("and"))?, Parts::All))
        };
        Ok(join(self.separated(all, |parser| parser.eat_word("or"))?, Parts::Any))
    }
}
