use insta::assert_snapshot;

use crate::{Read, print, table};

fn from_csv(text: &str) -> Read {
    Read::files(&[("m.req", "requirements from \"r.csv\""), ("r.csv", text)])
}

#[test]
fn cycles_and_diamonds_read_each_file_once() {
    let read = Read::files(&[
        ("m.req", "import \"a.req\"\nimport \"b.req\"\nconst M = 1"),
        ("a.req", "model A\nimport \"c.req\"\nrequirements from \"r.csv\"\nconst A = 1"),
        ("b.req", "import \"c.req\"\nrequirements from \"r.csv\"\nconst B = 1"),
        ("c.req", "import \"m.req\"\nimport \"c.req\"\nconst C = 1"),
        ("r.csv", "id,text\nR1,One"),
    ]);
    let module = read.accepted();
    assert_eq!(print::join(&module.definitions, " ", |each| each.name.text.clone()), "M A B C");
    assert_eq!((&*module.name, module.requirements.len()), ("m", 1));
}

#[test]
fn errors_are_located_in_the_file_that_has_them() {
    let read = Read::files(&[
        (
            "m.req",
            "import \"a.req\"\nimport \"gone.req\"\nimport \"r.csv\"\nrequirement R1 \"One\"",
        ),
        ("a.req", "requirements from \"r.csv\"\nconst = 1"),
        ("r.csv", "id,text\n\nR1,Again\n,\"Two\nlines\"\n"),
    ]);
    assert_snapshot!(read.rendered());
    assert_eq!(read.module.requirements.len(), 1);
}

#[test]
fn a_table_may_be_saved_in_many_ways() {
    let variants = [
        "id,text\nA-1,\"It opens, then shuts.\"\nÉ.2,Stop.\n",
        "\u{feff}id,text\r\nA-1,\"It opens,\r\nthen shuts.\"\r\nÉ.2,Stop.",
        "\n,,\n ID , Owner, Description \n A-1 ,me,\"It opens, then shuts. \"\n\n,,\nÉ.2,,Stop.,,\n",
        "\"Text\",\"Id\",description\n\"It opens, then shuts.\",\"A-1\",x\nStop.,É.2\n",
    ];
    for variant in variants {
        let printed = print::module(&from_csv(variant).accepted());
        assert_eq!(printed, "A-1 \"It opens, then shuts.\"\n    É.2 \"Stop.\"", "{variant:?}");
    }
}

#[test]
fn the_cause_of_an_unusable_table_is_named() {
    let inputs = "
        ⏎
        id;text⏎A;One
        id\ttext⏎A\tOne
        Safety⏎id,text⏎A,One
        id,text
        id,title⏎A,One
        id,text,ID⏎A,One,B
        id,text⏎A,One⏎A,Two⏎,Three⏎B 1,Four⏎id,text
        id,text⏎A,One, and more
        id,text⏎A,\"One⏎B,Two
        id,text⏎A,\"One⏎B,\"Two\"⏎C,Three
    ";
    assert_snapshot!(table(inputs, |text| from_csv(text).faults()));
}
