use crate::{Read, print};

const SAMPLE: &str = include_str!("sample.req");

/// The codes reported, on the stack that the command line has.
fn codes(text: String) -> Vec<&'static str> {
    let run = move || {
        let read = Read::with_prelude(&text);
        assert!(print::module(&read.module).len() < 100_000_000);
        read.diagnostics.iter().map(|each| each.code).collect()
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(run).unwrap().join().unwrap()
}

/// A scenario in which each `«text»` stands for many copies of the text.
fn repeated(template: &str, count: usize) -> String {
    let parts = template.split(['«', '»']).enumerate();
    let body: String = parts.map(|(index, part)| part.repeat([1, count][index % 2])).collect();
    format!("scenario S {{ {body} }}")
}

#[test]
fn long_flat_lists_are_accepted() {
    for template in
        ["x = «a and »b", "x = «a or »b", "x = «1 < »1", "x = [«1, »]", "«x = 1\n»", "«let x = 1;»"]
    {
        assert_eq!(codes(repeated(template, 10_000)), [""; 0], "{template}");
    }
}

#[test]
fn deep_nesting_is_one_error() {
    for template in [
        "x = «(»1«)»",
        "x = «{»1«}»",
        "x = «-»1",
        "x = «not »p",
        "x = «1 + »1",
        "x = «2 ** »2",
        "x = «p implies »p",
        "x = a«.b»",
        "x = «Set<»Int«>»",
        "x = «if p { 1 } else »{ 2 }",
        "x = [1 «for a in s »]",
        "let «(»a«, b)» = p",
        "«if p { »«}»",
        "«if p { } else »{ }",
        "«match x { _ => »break«}»",
    ] {
        assert_eq!(codes(repeated(template, 10_000)), ["too-deep"], "{template}");
    }
}

#[test]
fn what_would_grow_too_deep_or_too_large_is_one_error() {
    for (template, count) in [
        ("x = match n { «1 => 1, » }", 10_000),
        ("x = «a is Some(let b) and »b", 10_000),
        ("x = «bank.charge(1) or »b", 10_000),
        ("x = «0 < (»1«) < 2»", 60),
        ("x = «if p and (»y«) is Some(let n) { n } else { 0 }»", 60),
    ] {
        assert_eq!(codes(repeated(template, count)), ["too-large"], "{template}");
    }
}

#[test]
fn the_checker_accepts_the_sample() {
    let read = Read::file(SAMPLE);
    let checked = reqwright_model::check(&read.module);
    let errors = checked.diagnostics.iter().filter(|each| each.is_error());
    assert_eq!(print::join(errors, "\n", |each| each.render(&read.sources, false)), "");
    assert!(checked.model.is_some());
}

#[test]
fn no_truncation_or_deletion_panics_or_hangs() {
    Read::file(SAMPLE).accepted();
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    for (start, letter) in SAMPLE.char_indices() {
        let (before, rest) = SAMPLE.split_at(start);
        let word = rest.find(|letter| !is_word(letter)).unwrap_or(rest.len());
        for text in [before.to_owned(), format!("{before}{}", &rest[word.max(letter.len_utf8())..])]
        {
            let mut read = Read::file(&text);
            read.diagnostics.extend(reqwright_model::check(&read.module).diagnostics);
            assert_eq!(read.rendered().is_empty(), read.diagnostics.is_empty());
            let slips =
                read.diagnostics.iter().filter(|each| ["syntax", "unclosed"].contains(&each.code));
            assert!(slips.count() <= 3, "too many errors for one slip:\n{}", read.rendered());
        }
    }
}
