//! The syntax tree on one line, with every grouping shown.

use reqwright_model::syntax::*;

pub fn join<T>(items: impl IntoIterator<Item = T>, by: &str, show: impl Fn(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(by)
}

fn list<'a>(all: impl IntoIterator<Item = &'a Expr>) -> String {
    join(all, ", ", expr)
}

fn names<'a>(all: impl IntoIterator<Item = &'a Name>) -> String {
    join(all, ", ", |name| name.text.clone())
}

fn pairs(all: &[(Name, Expr)]) -> String {
    join(all, ", ", |(name, value)| format!("{}: {}", name.text, expr(value)))
}

fn member(Member { of, name }: &Member) -> String {
    join(of.iter().chain([name]), ".", |name| name.text.clone())
}

fn declared(Declared { name, set }: &Declared) -> String {
    format!("{}{}", name.text, join(set, "", |set| format!(": {}", expr(set))))
}

fn clauses(all: &[Clause]) -> String {
    join(all, " ", |clause| match clause {
        Clause::For(name, items) => format!("for {} in {}", name.text, expr(items)),
        Clause::Let(name, value) => format!("let {} = {}", name.text, expr(value)),
        Clause::Where(condition) => format!("where {}", expr(condition)),
    })
}

pub fn expr(value: &Expr) -> String {
    match &value.kind {
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Name(name) => name.clone(),
        ExprKind::Op(op, operands) => format!("{op:?}({})", list(operands)),
        ExprKind::Builtin(op, operands) => format!("{op:?}({})", list(operands)),
        ExprKind::Type(former, parts) => format!("{former:?}<{}>", list(parts)),
        ExprKind::Call(name, arguments) => format!("{}({})", name.text, list(arguments)),
        ExprKind::Field(of, name) => format!("{}.{}", expr(of), name.text),
        ExprKind::AtCall(value) => format!("AtCall({})", expr(value)),
        ExprKind::Member(name, fields) => format!("Member({})({})", member(name), list(fields)),
        ExprKind::Tupled(value, _) => expr(value),
        ExprKind::Is(value, name, _) => format!("Is({}, {})", expr(value), member(name)),
        ExprKind::Payload { value, member: name, index, count } => {
            format!("{}.{}[{index} of {count}]", expr(value), member(name))
        }
        ExprKind::Construct { record, base, fields } => {
            format!("{}({}){{{}}}", record.text, list(base.as_deref()), pairs(fields))
        }
        ExprKind::Let { variable, value, body } => {
            format!("(let {} = {} in {})", declared(variable), expr(value), expr(body))
        }
        ExprKind::Over { gather, clauses: all, body } => {
            format!("{gather:?}[{} {}]", expr(body), clauses(all))
        }
        ExprKind::Where { variable, set, condition } => {
            format!("{{{} in {} where {}}}", variable.text, expr(set), expr(condition))
        }
        other => format!("{other:?}"),
    }
}

fn step(step: &Step) -> String {
    let parts = [
        ("->", names(&step.answer)),
        ("fails", names(&step.error)),
        ("given", list(&step.arguments)),
        ("binds", pairs(&step.bindings)),
        ("where", list(&step.filter)),
    ];
    let parts = parts.iter().filter(|(_, text)| !text.is_empty());
    let parts = join(parts, "", |(word, text)| format!(" {word} {text}"));
    format!("<{}({}){parts}>", step.operation.text, names(&step.parameters))
}

pub fn stmt(statement: &Stmt) -> String {
    match &statement.kind {
        StmtKind::Assign { target, value } => format!("{} = {}", expr(target), expr(value)),
        StmtKind::Block(all) => format!("{{{}}}", join(all, "; ", stmt)),
        StmtKind::Sequence(all) => format!("({})", join(all, "; ", stmt)),
        StmtKind::Choice(all) => format!("either {}", join(all, " or ", stmt)),
        StmtKind::If { condition, then, otherwise } => {
            let otherwise = join(otherwise, "", |last| format!(" else {}", stmt(last)));
            format!("if {} {}{otherwise}", expr(condition), stmt(then))
        }
        StmtKind::Any { condition, body, .. } => {
            format!("guard {} {}", expr(condition), stmt(body))
        }
        StmtKind::Assert { condition, .. } => format!("assert {}", expr(condition)),
        StmtKind::While { condition, body, .. } => {
            format!("while {} {}", expr(condition), stmt(body))
        }
        StmtKind::Tagged { tags, body } => format!("@[{}] {}", names(tags), stmt(body)),
        StmtKind::Let { variable, value, may_change } => {
            format!(
                "{} {} = {}",
                ["let", "var"][usize::from(*may_change)],
                declared(variable),
                expr(value)
            )
        }
        StmtKind::Fresh { variable, of } => format!("fresh {}: {}", variable.text, of.text),
        StmtKind::Choose(all) => format!("choose {}", clauses(all)),
        StmtKind::For { variable, items, order, body } => {
            format!("for {} in {} {order:?} {}", variable.text, expr(items), stmt(body))
        }
        StmtKind::Return(value) => format!("return({})", list(value)),
        StmtKind::Requires(condition) => format!("requires {}", expr(condition)),
        StmtKind::Fails { error, condition } => {
            format!("fails {} when {}", error.text, expr(condition))
        }
        StmtKind::Check(condition) => format!("check {}", expr(condition)),
        StmtKind::Ensures(condition) => format!("ensures {}", expr(condition)),
        StmtKind::Step(one) => step(one),
        StmtKind::Episode { scenario, arguments, result } => {
            format!("episode {}({}) -> ({})", scenario.text, list(arguments), names(result))
        }
        StmtKind::Internal { event, arguments } => {
            format!("internal {}({})", event.text, list(arguments))
        }
        StmtKind::Repeat { least, most, body } => {
            format!("repeat {}..{} {}", expr(least), list(most), stmt(body))
        }
        StmtKind::Concurrent { parts, relations } => {
            format!("parallel {} {relations:?}", join(parts, " and ", stmt))
        }
        StmtKind::Interrupt { body, trigger, handler } => {
            format!("{} until {} {}", stmt(body), step(trigger), stmt(handler))
        }
        StmtKind::Never { forbidden, until } => {
            format!("never {} until {}", step(forbidden), step(until))
        }
        StmtKind::Owed { body, deadline, is_detached } => {
            let deadline = match deadline {
                Deadline::Before(one) => format!("before {}", step(one)),
                Deadline::Within(duration) => format!("within {}", expr(duration)),
            };
            format!("{} {} {deadline}", ["await", "owe"][usize::from(*is_detached)], stmt(body))
        }
        other => format!("{other:?}"),
    }
}

fn definition(Definition { name, kind }: &Definition) -> String {
    let rest = match kind {
        DefinitionKind::Const { set, value } => format!("const [{}] = {}", list(set), expr(value)),
        DefinitionKind::Given { set } => format!("given {}", expr(set)),
        DefinitionKind::Var { set, value, tags } => {
            format!("var [{}] = [{}] @[{}]", list(set), list(value), names(tags))
        }
        DefinitionKind::Function { parameters, result, body } => {
            format!(
                "fn({}) -> [{}] = {}",
                join(parameters, ", ", declared),
                list(result),
                expr(body)
            )
        }
        DefinitionKind::Type(set) => format!("type {}", expr(set)),
        DefinitionKind::Record(fields) => format!("record {}", pairs(fields)),
        DefinitionKind::Enum(all) => {
            format!(
                "enum {}",
                join(all, ", ", |each| format!("{}({})", each.name.text, pairs(&each.fields)))
            )
        }
    };
    format!("{}: {rest}", name.text)
}

fn refinement(parts: &Refinement) -> String {
    match parts {
        Refinement::Part(name) => name.text.clone(),
        Refinement::All(parts) => format!("All({})", join(parts, ", ", refinement)),
        Refinement::Any(parts) => format!("Any({})", join(parts, ", ", refinement)),
    }
}

/// One declaration on each line.
pub fn module(module: &Module) -> String {
    let mut lines = Vec::new();
    let about =
        |description: &Option<String>| join(description, "", |words| format!(" /// {words}"));
    lines
        .extend(module.requirements.iter().map(|each| format!("{} {:?}", each.id.text, each.text)));
    lines.extend(module.goals.iter().map(|goal| {
        format!("goal {} {:?} = [{}]", goal.id.text, goal.text, join(&goal.parts, "", refinement))
    }));
    lines.extend(
        module
            .carriers
            .iter()
            .map(|each| format!("{}: opaque is {}", each.name.text, each.is_opaque)),
    );
    lines.extend(module.definitions.iter().map(definition));
    lines.extend(
        module
            .invariants
            .iter()
            .map(|each| format!("invariant @[{}] {}", names(&each.tags), expr(&each.predicate))),
    );
    lines.extend(
        module
            .actors
            .iter()
            .map(|actor| format!("actor {}{}", actor.name.text, about(&actor.description))),
    );
    lines.extend(module.operations.iter().map(|each| {
        let [parameters, results] =
            [&each.parameters, &each.results].map(|all| join(all, ", ", declared));
        let errors = join(&each.errors, "", |error| format!(" fails {}", error.text));
        let (kind, name, body) = (each.kind, &each.name.text, stmt(&each.body));
        format!(
            "{kind:?} {name}({parameters}) -> ({results}){errors} {body}{}",
            about(&each.description)
        )
    }));
    lines.extend(
        module
            .internal_events
            .iter()
            .map(|each| format!("internal {} {}", each.name.text, stmt(&each.body))),
    );
    lines.extend(module.scenarios.iter().map(|each| {
        let kind = if each.is_episode { "episode" } else { "scenario" };
        format!(
            "{kind} {}({}) {}",
            each.name.text,
            join(&each.parameters, ", ", declared),
            stmt(&each.body)
        )
    }));
    lines.join("\n    ")
}
