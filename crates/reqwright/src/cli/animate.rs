//! The prompt of `animate`, and its replies as people read them.

use std::io::IsTerminal;

use reqwright::{ANIMATE_COMMANDS, Animation, Choice, Conclusion, Error, Reply, Session};
use rustyline::error::ReadlineError;

use crate::summary::{bearing, step};
use crate::terminal::{BAD, DOUBTFUL, plain, print, print_json, styled};
use crate::{Output, args, show_error};

pub fn run(session: &Session, args: &args::Animate, output: Output) -> Result<Conclusion, Error> {
    let (mut animation, first) = session.animate(args.seed)?;
    if std::io::stdin().is_terminal() && !output.json {
        converse(&mut animation, first)?;
        return Ok(animation.conclusion());
    }
    let mut replies = Vec::new();
    let mut tell = |reply| if output.json { replies.push(reply) } else { show(&reply) };
    tell(first);
    for (number, line) in (1..).zip(std::io::stdin().lines()) {
        let line =
            line.map_err(|error| Error::new(format!("cannot read line {number}: {error}")))?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        } else if !output.json {
            print(&format!("> {}", plain(line)));
        }
        // What follows a failed command would act on another state than was meant.
        let is_choice = line.parse::<usize>().is_ok() || line.split(' ').next() == Some("steps");
        let obeyed = match animation.is_choosing() && !is_choice {
            true => Err(Error::new("the call before has several ways; choose one by its number")),
            false => obey(&mut animation, line),
        };
        match obeyed {
            Ok(Some(reply)) => tell(reply),
            Ok(None) => break,
            Err(error) => {
                return Err(Error {
                    message: format!("line {number}: {}", error.message),
                    ..error
                });
            }
        }
    }
    if output.json {
        print_json(&animation.transcript(replies));
    }
    Ok(animation.conclusion())
}

/// `None` at the end.
fn obey(animation: &mut Animation, line: &str) -> Result<Option<Reply>, Error> {
    match line {
        "quit" | "exit" => Ok(None),
        "help" | "?" => {
            let lines = ANIMATE_COMMANDS.map(|(form, job)| format!("{form:<25}{job}"));
            Ok(Some(Reply { text: Some(lines.join("\n")), ..Reply::default() }))
        }
        _ => animation.run(line).map(Some),
    }
}

fn converse(animation: &mut Animation, mut first: Reply) -> Result<(), Error> {
    let broken = |error| Error::new(format!("cannot use the terminal: {error}"));
    let config = rustyline::Config::builder().auto_add_history(true).build();
    let mut editor = rustyline::DefaultEditor::with_config(config).map_err(broken)?;
    first.notes.push("`help` lists the commands".to_owned());
    show(&first);
    show(&animation.run("steps")?);
    loop {
        let line = match editor.readline("> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(broken(error)),
        };
        let moves = animation.moves();
        match obey(animation, Some(line.trim()).filter(|it| !it.is_empty()).unwrap_or("steps")) {
            Ok(Some(reply)) => show(&reply),
            Ok(None) => return Ok(()),
            Err(error) => show_error(&error),
        }
        if animation.moves() > moves {
            print("");
            show(&animation.run("steps")?);
        }
    }
}

fn show(reply: &Reply) {
    for taken in &reply.taken {
        print(&format!("step {}: {}", taken.number, label(taken)));
        taken.changes.iter().for_each(|change| print(&format!("  {}", plain(change))));
    }
    let labels: Vec<_> = reply.choices.iter().map(label).collect();
    for (at, choice) in reply.choices.iter().enumerate() {
        // Only their effects tell apart the ways of one call.
        let near = labels[at.saturating_sub(1)..].iter().take(2 + at.min(1));
        let has_twin = near.filter(|other| **other == labels[at]).count() > 1;
        let changes = plain(&choice.changes.join(", "));
        print(&match &choice.step {
            None => format!("{:>5}. {changes}", choice.number),
            Some(_) if has_twin && !changes.is_empty() => {
                format!("{:>5}. {}, then {changes}", choice.number, labels[at])
            }
            Some(_) => format!("{:>5}. {}", choice.number, labels[at]),
        });
        if let Some(step) = choice.step.as_ref().filter(|_| choice.left_out > 0) {
            print(&format!("       … and {} more: `steps {}`", choice.left_out, step.operation));
        }
    }
    reply.state.iter().for_each(|line| print(&format!("  {}", plain(line))));
    reply.waiting.iter().for_each(|place| print(&format!("  waiting in {}", plain(place))));
    reply.text.iter().for_each(|text| print(&plain(text)));
    for finding in &reply.findings {
        let (place, tags) = (&finding.location, bearing(&finding.requirements));
        let text = plain(&format!("{}:{}: {}{tags}", place.file, place.line, finding.message));
        print(&format!("{}: {text}", styled(BAD, &finding.kind)));
    }
    reply.notes.iter().for_each(|note| print(&format!("note: {}", plain(note))));
}

fn label(choice: &Choice) -> String {
    let warning = choice.violates.then(|| format!(" {}", styled(DOUBTFUL, "(a violation)")));
    let call = choice.step.as_ref().map(step).unwrap_or_default();
    format!(
        "{}{}{}",
        call.trim_start(),
        plain(&bearing(&choice.requirements)),
        warning.unwrap_or_default()
    )
}
