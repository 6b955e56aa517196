//! `judge`: holds a log against the model.

mod clock;
mod script;

use std::collections::HashSet;
use std::io::BufRead;

use reqwright_harness::{LogEntry, LogLine, LogReader};
use reqwright_model::{Call, OperationId, RequirementId, Results, Value};
use reqwright_oracle::{Oracle, Verdict, bearing_on, differing_results};
use reqwright_report as report;
use serde::Serialize;

use crate::{Conclusion, Error, Progress, Session, counted};
use clock::{Clock, NO_TIME, is_tick};

/// The version of a stored judgement. Adding a field does not change it.
const JUDGEMENT_FORMAT: u32 = 1;
/// How many violations, and how many remarks of each kind, are kept. All are counted.
const MAX_KEPT: usize = 100_000;
/// A first `tick` after more lines than this leaves them judged by their times.
const MAX_REJUDGED: usize = 10_000;

#[derive(Debug, Serialize)]
pub struct Judgement {
    pub format: u32,
    pub verdict: report::Verdict,
    /// All events that were read, those that the model does not declare included.
    pub events: u64,
    pub judged: u64,
    pub ignored: u64,
    /// The events that came with a result.
    pub results: u64,
    pub violation_count: u64,
    pub violations: Vec<Violation>,
    pub unjudged_count: u64,
    /// Lines that could not be read, or on which the oracle met a limit.
    pub unjudged: Vec<Remark>,
    pub warnings: Vec<Remark>,
    pub assumptions: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Violation {
    pub line: u64,
    /// `result`, `precondition`, `invariant`, `undefined`, `unexpected`, `missing` or `violation`.
    pub kind: &'static str,
    pub message: String,
    pub requirements: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Remark {
    pub line: u64,
    pub message: String,
}

impl Judgement {
    pub fn conclusion(&self) -> Conclusion {
        Conclusion::of(self.violation_count > 0, self.judged > 0 && self.unjudged_count == 0)
    }
}

impl Session<'_> {
    /// `on_violation` hears of each violation as soon as its line has been read.
    pub fn judge(
        &self,
        log: impl BufRead,
        on_violation: &mut dyn FnMut(&Violation),
        progress: Progress,
    ) -> Result<Judgement, Error> {
        let bindings = &self.project.config.bindings;
        bindings.check(self.model, self.machine.sizes())?;
        let mut initial = Vec::new();
        let doubt = self.machine.stepper().initial(&mut initial);
        if initial.is_empty() {
            let why = doubt.map_or("`explore` says why".to_owned(), |doubt| self.describe(&doubt));
            return Err(Error::new(format!("no initial state of the model was found: {why}")));
        }
        let initial: Vec<_> = initial.into_iter().map(|(state, _)| state).collect();
        let mut judge = Judge::new(self, on_violation);
        judge.oracle.start(initial.iter().cloned(), doubt.clone());
        let mut reader = LogReader::new(log, self.model, self.machine.sizes(), bindings);
        // The lines before the first `tick`, which are judged again when it comes.
        let mut past = self.model.clock.map(|_| Vec::new());
        while let Some(line) = reader.next() {
            if line.line % 4096 == 0 {
                progress(&|| format!("judging: {}", counted(judge.result.events, "event")));
            }
            let is_unreadable = matches!(line.entry, LogEntry::Unreadable(_));
            let mentioned = if is_unreadable { reader.mentioned() } else { Vec::new() };
            let names = |carrier, index| reader.member_name(carrier, index).map(str::to_owned);
            if is_tick(self.model, &line.entry) {
                if let Some(past) = past.take() {
                    judge = judge.anew();
                    judge.oracle.start(initial.iter().cloned(), doubt.clone());
                    past.into_iter()
                        .for_each(|(line, mentioned)| judge.take(line, mentioned, &names));
                }
                judge.clock = Clock::Ticked;
            }
            past = past.filter(|past| past.len() < MAX_REJUDGED);
            past.iter_mut().for_each(|past| past.push((line.clone(), mentioned.clone())));
            judge.take(line, mentioned, &names);
        }
        if judge.lacks_time() && judge.result.judged > 0 && judge.result.unjudged_count == 0 {
            judge.leave_unjudged(1, NO_TIME.to_owned());
        }
        judge.end();
        if let Some(line) = judge.first_with_results.filter(|_| judge.result.results == 0) {
            let message =
                "no event has a result, so only preconditions and the invariant were checked; \
                 a result goes in the field `result`"
                    .to_owned();
            judge.result.warnings.push(Remark { line, message });
        }
        match reader.failure() {
            Some(why) if judge.result.events == 0 => {
                Err(Error::new(format!("cannot judge the log: {why}")))
            }
            _ => Ok(Judgement { verdict: judge.result.conclusion().verdict(), ..judge.result }),
        }
    }
}

type Names<'n> = &'n dyn Fn(reqwright_model::CarrierId, u32) -> Option<String>;

struct Judge<'j> {
    session: &'j Session<'j>,
    oracle: Oracle<'j>,
    on_violation: &'j mut dyn FnMut(&Violation),
    /// The lines and kinds of the violations that it heard of before judging began again.
    told: HashSet<(u64, &'static str)>,
    clock: Clock,
    /// The latest time so far.
    latest: f64,
    /// The first line whose operation has results.
    first_with_results: Option<u64>,
    /// The conjuncts of the invariant that are broken now, and have been reported.
    broken: Vec<reqwright_model::Span>,
    /// In a scripted model: the last call by the test, with its line and results.
    open: Option<(u64, Call, Results)>,
    /// The scenarios were abandoned at a step that never came, and none has started since.
    is_lost: bool,
    result: Judgement,
}

impl<'j> Judge<'j> {
    fn new(session: &'j Session<'j>, on_violation: &'j mut dyn FnMut(&Violation)) -> Self {
        Judge {
            session,
            oracle: Oracle::new(&session.machine),
            on_violation,
            told: HashSet::new(),
            clock: Clock::Unknown,
            latest: f64::MIN,
            first_with_results: None,
            broken: Vec::new(),
            open: None,
            is_lost: false,
            result: Judgement {
                format: JUDGEMENT_FORMAT,
                verdict: report::Verdict::Incomplete,
                events: 0,
                judged: 0,
                ignored: 0,
                results: 0,
                violation_count: 0,
                violations: Vec::new(),
                unjudged_count: 0,
                unjudged: Vec::new(),
                warnings: Vec::new(),
                assumptions: session.assumptions(),
            },
        }
    }

    /// One that starts again, and moves the clock by `tick` lines alone.
    fn anew(self) -> Self {
        let told = self.result.violations.into_iter().map(|it| (it.line, it.kind)).collect();
        Judge { told, clock: Clock::Ticked, ..Judge::new(self.session, self.on_violation) }
    }

    /// `mentioned` are the operations that an unreadable line may record.
    fn take(
        &mut self,
        LogLine { line, entry }: LogLine,
        mentioned: Vec<OperationId>,
        names: Names,
    ) {
        mentioned.into_iter().for_each(|operation| self.oracle.allow_for(operation));
        self.result.events += u64::from(!matches!(entry, LogEntry::Unreadable(_)));
        let is_judged = match entry {
            LogEntry::Undeclared(_) => return self.result.ignored += 1,
            LogEntry::Unreadable(why) => return self.leave_unjudged(line, why),
            LogEntry::Refused { operation, why } => {
                let message = format!(
                    "the call of `{}` breaks its precondition: {why}",
                    self.session.model[operation].name
                );
                self.violation(line, "precondition", message, &self.guarded_by(operation));
                true
            }
            LogEntry::WrongResult { call, why, time } => {
                self.note_time(line, time, &call);
                self.result.results += 1;
                self.open_call(line, &call, &[]);
                let verdict = self.oracle.observe_wrong(&call);
                self.conclude(line, &call, Err(why), verdict, names)
            }
            LogEntry::Event { call, results, time } => {
                self.note_time(line, time, &call);
                self.first_with_results =
                    self.first_with_results.or((!results.is_empty()).then_some(line));
                self.result.results += u64::from(results.iter().any(Option::is_some));
                self.observe(line, &call, &results, names)
            }
        };
        self.result.judged += u64::from(is_judged);
    }

    /// The requirements of a whole operation, which its precondition is a part of.
    fn guarded_by(&self, operation: OperationId) -> Vec<RequirementId> {
        let mut body = &self.session.model[operation].body;
        let mut requirements = Vec::new();
        while let reqwright_model::StmtKind::Marked(mark, inner) = &body.kind {
            requirements.extend(self.session.model[*mark].kind.requirements());
            body = inner;
        }
        requirements
    }

    /// Says whether the step could be judged.
    fn conclude(
        &mut self,
        line: u64,
        call: &Call,
        results: Result<&[Option<Value>], String>,
        verdict: Verdict,
        names: Names,
    ) -> bool {
        let (session, model) = (self.session, self.session.model);
        let shown = || format!("`{}`{}", model.show_call(call), legend(model, call, names));
        match verdict {
            Verdict::Accepted => {}
            Verdict::Unknown(trouble) if !trouble.is_fault() && results.is_ok() => {
                let why = session.describe(&trouble);
                self.leave_unjudged(line, format!("{} cannot be judged: {why}", shown()));
                return false;
            }
            Verdict::Refused | Verdict::Mismatch
                if results.is_ok() && self.hangs_on_unknown_time(call.operation) =>
            {
                self.leave_unjudged(line, format!("{} cannot be judged: {NO_TIME}", shown()));
                return false;
            }
            Verdict::Unknown(trouble) if trouble.is_fault() => {
                let message = format!(
                    "the model is undefined for {}: {}",
                    shown(),
                    session.describe(&trouble)
                );
                self.violation(line, "undefined", message, &[]);
            }
            Verdict::Refused => {
                let guard = &model[call.operation].guard;
                let place = if guard.conjuncts().is_empty() {
                    model[call.operation].span
                } else {
                    guard.span
                };
                let message = format!(
                    "{} breaks its precondition, on line {} of the model",
                    shown(),
                    session.project.location(place).line
                );
                self.violation(line, "precondition", message, &self.guarded_by(call.operation));
            }
            Verdict::Mismatch | Verdict::Unknown(_) => {
                let allowed = self.oracle.last();
                let differing = differing_results(
                    &session.machine,
                    allowed,
                    results.as_deref().unwrap_or_default(),
                );
                let marks: Vec<_> =
                    allowed.iter().flat_map(|way| way.step.marks.iter().copied()).collect();
                let message = match results {
                    Ok(results) => {
                        format!("{} {}", shown(), session.describe_mismatch(call, results, allowed))
                    }
                    Err(why) => format!("{} gave a result of the wrong type: {why}", shown()),
                };
                self.violation(line, "result", message, &bearing_on(model, &marks, &differing));
            }
        }
        self.check_invariant(line);
        true
    }

    /// Reports a conjunct when it breaks, and not again until it has held in between.
    fn check_invariant(&mut self, line: u64) {
        let unchanged = self.oracle.last().iter().all(|way| way.from == way.step.next);
        if self.oracle.doubt().is_some() || (unchanged && self.result.judged > 0) {
            return;
        }
        let broken = self.oracle.broken_invariants();
        let before = std::mem::replace(
            &mut self.broken,
            broken.iter().map(|claim| claim.predicate.span).collect(),
        );
        for claim in broken.iter().filter(|claim| !before.contains(&claim.predicate.span)) {
            let (project, span) = (self.session.project, claim.predicate.span);
            let message = format!(
                "the invariant `{}`, on line {} of the model, is broken",
                project.sources.quote(span),
                project.location(span).line
            );
            self.violation(line, "invariant", message, &claim.requirements);
        }
    }

    fn violation(
        &mut self,
        line: u64,
        kind: &'static str,
        message: String,
        requirements: &[RequirementId],
    ) {
        let gap = self.result.unjudged.last().map(|remark| {
            format!(" (line {} was not judged, which may explain this)", remark.line)
        });
        let message = message + &gap.unwrap_or_default();
        let violation = Violation {
            line,
            kind,
            message,
            requirements: self.session.requirement_names(requirements),
        };
        if !self.told.contains(&(line, kind)) {
            (self.on_violation)(&violation);
        }
        self.result.violation_count += 1;
        if self.result.violations.len() < MAX_KEPT {
            self.result.violations.push(violation);
        }
    }

    fn leave_unjudged(&mut self, line: u64, message: String) {
        self.result.unjudged_count += 1;
        if self.result.unjudged.len() < MAX_KEPT {
            self.result.unjudged.push(Remark { line, message });
        }
    }
}

/// What the log calls the members of deferred sets among the arguments.
fn legend(model: &reqwright_model::Model, call: &Call, names: Names) -> String {
    let renamed = call.arguments.iter().filter_map(|argument| {
        let &Value::Member(carrier, index) = argument else { return None };
        let (ours, theirs) = (model[carrier].member_name(index), names(carrier, index)?);
        (ours != theirs).then(|| format!("{ours} is {theirs:?}"))
    });
    let renamed: Vec<_> = renamed.collect();
    if renamed.is_empty() { String::new() } else { format!(" (where {})", renamed.join(" and ")) }
}
