//! Whole models.

use reqwright_engine::{Exploration, Limits, Machine, explore};
use reqwright_model::{Model, OperationKind, Refinement, RequirementKind, Sources, check};

use crate::model;

fn explored(model: &Model, max_states: u64) -> Exploration {
    let limits = Limits { max_states, ..Limits::default() };
    explore(&Machine::new(model, &Default::default()), &limits, &mut |_| {})
}

#[track_caller]
fn assert_sound(model: &Model) {
    let found = explored(model, 2_000);
    assert!(found.states > 1 && found.findings.is_empty(), "{found:?}");
}

#[test]
fn the_scheduler_has_the_states_and_steps_of_its_machine() {
    let mut sources = Sources::default();
    let file = sources.add("S.mch", include_str!("../../../../examples/scheduler/Scheduler.mch"));
    let machine = check(&reqwright_reader_b::read(&sources, file, &Default::default()).0).model;
    let [ours, theirs] =
        [model(include_str!("../../../../examples/scheduler/scheduler.req")), machine.unwrap()]
            .map(|model| {
                let found = explored(&model, u64::MAX);
                (found.states, found.transitions, found.findings.len(), found.limits.len())
            });
    assert_eq!(ours, theirs);
}

#[test]
fn data() {
    let model = model(include_str!("models/data.req"));
    assert!(model.carriers[0].is_opaque);
    assert_eq!(model[model.givens[0]].name, "budget");
}

#[test]
fn turnstile() {
    let model = model(include_str!("models/turnstile.req"));
    assert_sound(&model);
    let revenue = model.requirements.iter().find(|it| it.id == "Revenue").unwrap();
    assert!(
        matches!(&revenue.kind, RequirementKind::Goal(Some(Refinement::All(all))) if all.len() == 2)
    );
    let kinds: Vec<_> = model.operations.iter().map(|it| (it.is_query(), it.can_fail)).collect();
    assert_eq!(kinds, [(false, false), (false, true), (true, false)]);
    assert!(model.clock.is_none());
}

#[test]
fn timers() {
    let model = model(include_str!("models/orders.req"));
    assert_sound(&model);
    assert!(model.clock.is_some() && model.operations[1].kind == OperationKind::Tick);
}

#[test]
fn irrigation() {
    let model = model(include_str!("models/irrigation.req"));
    assert_sound(&model);
    let is_free = |name| model.operations.iter().any(|it| it.name == name && it.answers.is_some());
    assert!(is_free("sensor.read") && is_free("operator.alert") && !is_free("clock.time"));
}
