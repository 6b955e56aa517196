use reqwright_reader_b::Options;

use crate::{Read, print};

#[test]
fn parameters_and_settings_shape_the_declarations() {
    let module = Read::file(
        "MODEL M(ITEM, most) PROPERTIES c = 1 CONSTANTS c CONSTRAINTS most = 2
         SETS A; B = {b}; C = Colours
         DEFINITIONS Colours == {red, green}; scope_A == 3..6; SET_PREF_DEFAULT_SETSIZE == 5 END",
    )
    .accepted()
    .module;
    let carriers = print::join(&module.carriers, " ", |set| match &set.members {
        Some(members) => format!("{}={}", set.name.text, print::names(members)),
        None => format!("{}#{}", set.name.text, set.size.unwrap()),
    });
    assert_eq!(carriers, "ITEM#5 A#4 B=b C=red,green");
    assert_eq!(print::names(&module.constants), "most,c");
    assert_eq!(print::claims(&module.properties), "Equal(most, 2); Equal(c, 1)");
}

#[test]
fn flags_beat_settings_which_beat_fall_backs() {
    let int = |definitions: &str, options: Options| {
        let read = Read::with(&format!("MACHINE M {definitions} INVARIANT x : INT END"), &options);
        print::claims(&read.accepted().module.invariants)
    };
    let prob = || Options { prob_defaults: true, ..Options::default() };
    let setting = "DEFINITIONS SET_PREF_MAXINT == 2 ** 4 - 1";
    assert_eq!(int("", Options::default()), "Member(x, Interval(-2147483648, 2147483647))");
    assert_eq!(int("", prob()), "Member(x, Interval(-1, 3))");
    assert_eq!(int(setting, prob()), "Member(x, Interval(-1, 15))");
    assert_eq!(int(setting, Options { max_int: Some(7), ..prob() }), "Member(x, Interval(-1, 7))");
}

#[test]
fn the_scheduler_example_is_read() {
    let text = include_str!("../../../../examples/scheduler/Scheduler.mch");
    let module = Read::file(text).accepted().module;
    assert_eq!(module.requirements.len(), 20);
    assert!(module.requirements.iter().all(|requirement| !requirement.text.is_empty()));
    assert!(module.operations.iter().all(|operation| operation.description.is_some()));
}
