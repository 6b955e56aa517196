use crate::{Read, print};

/// The codes reported for these clauses, and how deep the initialisation is, on the stack that
/// the command line has.
fn outcome(clauses: String) -> (Vec<&'static str>, usize) {
    let run = move || {
        let read = Read::clauses(&clauses);
        let printed = read.module.initialisation.as_ref().map(print::stmt).unwrap_or_default();
        let depths = printed.chars().scan(0, |depth, letter| {
            *depth = *depth + usize::from(letter == '(') - usize::from(letter == ')');
            Some(*depth)
        });
        (read.diagnostics.iter().map(|each| each.code).collect(), depths.max().unwrap_or(0))
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(run).unwrap().join().unwrap()
}

/// An initialisation in which each `«text»` stands for many copies of the text.
fn repeated(template: &str) -> String {
    let parts = template.split(['«', '»']).enumerate();
    let body: String = parts.map(|(index, part)| part.repeat([1, 10_000][index % 2])).collect();
    format!("INITIALISATION {body}")
}

#[test]
fn long_flat_chains_give_shallow_trees() {
    for template in [
        "v := bool(«a = 1 & »btrue)",
        "v := bool(«a = 1 or »btrue)",
        "v := «1 + »1",
        r"v := «{1} \/ »{}",
        "«a := 1 || »skip",
        "«a := 1 ; »skip",
        "IF «a = 1 THEN skip ELSIF »btrue THEN skip END",
        "v := IF «a = 1 THEN 1 ELSIF »btrue THEN 2 ELSE 3 END",
        "CASE a OF EITHER «1 THEN skip OR »2 THEN skip END END",
    ] {
        let (codes, depth) = outcome(repeated(template));
        assert!(codes.is_empty() && depth < 2_000, "{template}: {codes:?}, {depth} deep");
    }
}

#[test]
fn deep_nesting_is_one_error() {
    for template in [
        "v := «(»1«)»",
        "v := «-»1",
        "v := r«~»",
        "v := «2 ** »2",
        "v := «1 - »1",
        "v := («1, »1)",
        "v := bool(«btrue & btrue or »btrue)",
        "«BEGIN »skip« END»",
        "«IF btrue THEN »skip« END»",
    ] {
        assert_eq!(outcome(repeated(template)).0, ["too-deep"], "{template}");
    }
}

#[test]
fn explosive_growth_is_one_error() {
    let doubling: String = (0..60).map(|n| format!("d{} == d{n} + d{n};", n + 1)).collect();
    let closures = format!("{}r{}", "closure(".repeat(60), ")".repeat(60));
    for value in ["d60", &closures] {
        let clauses = format!("DEFINITIONS d0 == 1; {doubling} INITIALISATION v := {value}");
        assert_eq!(outcome(clauses).0, ["too-large"]);
    }
}
