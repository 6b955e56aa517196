//! A typed expression or call, read and checked as a part of the model.

use reqwright_engine::Trouble;
use reqwright_model::syntax::{self, Builtin, ExprKind, Module, Name, StmtKind};
use reqwright_model::{
    Diagnostic, Expr, Members, Model, Op, Operation, OperationId, Span, Spelling, Value,
    nearest_name,
};

use super::reading::Window;
use crate::{Error, Session, counted};

/// The names of what is added to the model, which no source can spell.
const QUERY: &str = "$typed";
const RESULT: &str = "$value";

pub struct Phrase {
    pub model: Model,
    /// The query whose result an expression is, or the operation that a call names.
    pub operation: OperationId,
    /// Members of deferred sets have no names in a model, so those that are typed become constants.
    pub members: Vec<(String, Value)>,
    window: Window,
}

impl Phrase {
    /// With `like`, the expression takes the type of that variable.
    pub fn of_expression(session: &Session, text: &str, like: Option<&str>) -> Result<Self, Error> {
        let (mut module, mut value, window) = session.project.read_expression(text)?;
        let span = value.span;
        let name = |text: &str| Name { text: text.to_owned(), span };
        let read = |text: &str| syntax::Expr { kind: ExprKind::Name(text.to_owned()), span };
        if let Some(like) = like {
            let operands =
                vec![syntax::Expr { kind: ExprKind::Bool(true), span }, value, read(like)];
            let kind = match module.spelling {
                Spelling::Symbols => ExprKind::Op(Op::If, operands),
                Spelling::Words => ExprKind::Builtin(Builtin::If, operands),
            };
            value = syntax::Expr { kind, span };
        }
        module.operations.push(syntax::Operation {
            name: name(QUERY),
            span,
            description: None,
            kind: syntax::OperationKind::Inferred,
            parameters: Vec::new(),
            results: vec![name(RESULT).into()],
            errors: Vec::new(),
            guard: None,
            body: syntax::Stmt { kind: StmtKind::Assign { target: read(RESULT), value }, span },
        });
        Phrase::check(session, module, QUERY, window)
    }

    /// With what it says of the operation's parameters and results, and whether it gives an answer.
    pub fn of_call(session: &Session, text: &str) -> Result<(Self, Expr, bool), Error> {
        let model = session.model;
        let name = text.split(['(', ' ', '.']).next().unwrap_or(text);
        let operation = model.operations.iter().find(|it| it.name == name);
        if operation.is_none() && model.actors.iter().all(|actor| actor.name != name) {
            let names = model.operations.iter().filter_map(|it| it.name.split('.').next());
            let commands = super::ANIMATE_COMMANDS.iter().filter_map(|it| it.0.split(' ').next());
            let near = nearest_name(name, names.chain(commands));
            let advice = near.map_or("`help` lists the commands".to_owned(), |near| {
                format!("did you mean `{near}`?")
            });
            return Err(Error::new(format!("`{name}` is no command or operation; {advice}")));
        }
        match (model.spelling, operation) {
            (Spelling::Symbols, Some(operation)) => Phrase::of_b_call(session, operation, text),
            _ if text.contains('(') => Phrase::of_step(session, text),
            _ => Phrase::of_step(session, &format!("{text}()")),
        }
    }

    fn of_step(session: &Session, text: &str) -> Result<(Self, Expr, bool), Error> {
        let (module, step, window) = session.project.read_step(text)?;
        let phrase = Phrase::check(session, module, &step.operation.text, window)?;
        let bodies = phrase.model.scenarios.iter().flat_map(|it| it.body.descendants());
        let typed = bodies.filter(|it| phrase.holds(it.span)).filter_map(|it| it.as_interaction());
        let pattern = typed.flat_map(|it| it.patterns()).next();
        let condition = pattern.expect("the phrase's scenario is one step").condition.clone();
        Ok((phrase, condition, step.answer.is_some() || step.error.is_some()))
    }

    /// The arguments are a tuple, which the operation's guard equates to its parameters.
    fn of_b_call(
        session: &Session,
        operation: &Operation,
        text: &str,
    ) -> Result<(Self, Expr, bool), Error> {
        let name = operation.name.as_str();
        let arity = operation.parameters.len();
        if matches!(text[name.len()..].trim(), "" | "()") != (arity == 0) {
            return Err(Error::new(format!("`{name}` takes {}", counted(arity, "argument"))));
        }
        let arguments = if arity == 0 { "0" } else { text };
        let (mut module, arguments, window) =
            session.project.read_b(arguments, if arity == 0 { 0 } else { name.len() })?;
        let span = arguments.span;
        let op = |op, operands| syntax::Expr { kind: ExprKind::Op(op, operands), span };
        for called in module.operations.iter_mut().filter(|it| it.name.text == name) {
            let parameters = called.parameters.iter().map(|it| it.name.text.clone());
            let parameters =
                parameters.map(|name| syntax::Expr { kind: ExprKind::Name(name), span });
            let tuple = parameters.reduce(|left, right| op(Op::Pair, vec![left, right]));
            let equation =
                op(Op::Equal, vec![tuple.unwrap_or(arguments.clone()), arguments.clone()]);
            called.guard =
                Some(op(Op::And, called.guard.take().into_iter().chain([equation]).collect()));
        }
        let phrase = Phrase::check(session, module, name, window)?;
        let guard = &phrase.model[phrase.operation].guard;
        let equation = guard.conjuncts().pop().unwrap_or(guard).clone();
        Ok((phrase, equation, false))
    }

    fn check(
        session: &Session,
        mut module: Module,
        name: &str,
        window: Window,
    ) -> Result<Self, Error> {
        let (members, span) = (session.deferred_members(&window.typed), window.span);
        for (member, value) in &members {
            let Value::Member(carrier, _) = value else { continue };
            let names = [member, &session.model[*carrier].name];
            let sides = names.map(|name| syntax::Expr { kind: ExprKind::Name(name.clone()), span });
            let predicate = syntax::Expr { kind: ExprKind::Op(Op::Member, sides.into()), span };
            module.constants.push(Name { text: member.clone(), span });
            module.properties.push(syntax::Claim { predicate, tags: Vec::new() });
        }
        let checked = reqwright_model::check(&module);
        window.refuse_errors(&checked.diagnostics)?;
        let unreadable = || Error::new(format!("`{}` cannot be read", window.typed));
        let model = checked.model.ok_or_else(unreadable)?;
        let operation = model.operation_ids().find(|&id| model[id].name == name);
        Ok(Phrase { operation: operation.ok_or_else(unreadable)?, model, members, window })
    }

    /// Whether the place is in what was typed.
    pub fn holds(&self, span: Span) -> bool {
        self.window.holds(span)
    }

    pub fn trouble(&self, trouble: &Trouble) -> Error {
        self.window.error(&Diagnostic::error(
            "undefined",
            trouble.span,
            trouble.describe(&self.model),
        ))
    }
}

impl Session<'_> {
    /// The words of the text that are shown for a member of a deferred set, and mean nothing else.
    fn deferred_members(&self, text: &str) -> Vec<(String, Value)> {
        let model = self.model;
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let is_declared = |word: &str| {
            let named = |carrier: &reqwright_model::Carrier| match &carrier.members {
                Members::Named(names) => names.iter().any(|name| name == word),
                Members::Deferred { .. } => carrier.name == word,
            };
            model.variables.iter().any(|it| it.name == word) || model.carriers.iter().any(named)
        };
        let member = |word: &str| {
            model.carrier_ids().find_map(|id| {
                let number: u32 = word.strip_prefix(&model[id].name)?.parse().ok()?;
                let is_member = matches!(model[id].members, Members::Deferred { .. })
                    && (1..=self.machine.sizes()[id.index()]).contains(&number);
                is_member.then(|| (word.to_owned(), Value::Member(id, number - 1)))
            })
        };
        let words = std::collections::BTreeSet::from_iter(words);
        words.into_iter().filter(|word| !is_declared(word)).filter_map(member).collect()
    }
}
