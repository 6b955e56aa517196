//! The `reqwright` command: it parses arguments, calls the library, and prints.

mod animate;
mod args;
mod summary;
mod terminal;
mod tools;

use std::io::BufReader;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use reqwright::{
    Conclusion, Error, Limits, Project, Session, StoredSuite, TestOptions, write_file,
};

use args::{Cli, Command};
use terminal::{BAD, Spinner, plain, print, print_error, print_json, styled, to_json};

/// With more diagnostics than this, the later ones are only counted.
const MOST_DIAGNOSTICS: usize = 50;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let thread =
        std::thread::Builder::new().stack_size(reqwright::STACK_BYTES).spawn(move || run(&cli));
    let conclusion = match thread.map(|thread| thread.join()) {
        Ok(Ok(conclusion)) => conclusion,
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(error) => refuse(&Error::new(format!("cannot start a thread: {error}")), None, false),
    };
    ExitCode::from(conclusion as u8)
}

fn run(cli: &Cli) -> Conclusion {
    let open = |model: &args::Model| Project::open(&model.path, &model.options());
    let opened = match cli.command.model().map(open).transpose() {
        Ok(opened) => opened,
        Err(error) => return refuse(&error, None, cli.json),
    };
    if let Some(project) = &opened
        && !(cli.json && matches!(cli.command, Command::Check(_)))
    {
        for diagnostic in project.diagnostics.iter().take(MOST_DIAGNOSTICS) {
            print_error(&format!("{}\n", diagnostic.render(&project.sources, true)));
        }
    }
    let output = Output { json: cli.json };
    let project = || opened.as_ref().expect("each command that asks for it has a model");
    let session = || Session::new(project());
    let conclusion = match &cli.command {
        Command::Check(_) => check(project(), output),
        Command::Explore(args) => session().map(|session| explore(&session, args, output)),
        Command::Generate(args) => session().and_then(|session| generate(&session, args, output)),
        Command::Test(args) => session().and_then(|session| test(&session, args, output)),
        Command::Judge(args) => session().and_then(|session| judge(&session, args, output)),
        Command::Animate(args) => session().and_then(|it| animate::run(&it, args, output)),
        Command::Simulate(args) => session().and_then(|it| tools::simulate(&it, args, output)),
        Command::Bind(args) => session().and_then(|it| tools::bind(&it, args, output)),
        Command::Init(args) => tools::init(args, output),
    };
    conclusion.unwrap_or_else(|error| refuse(&error, opened.as_ref(), cli.json))
}

fn show_error(error: &Error) {
    print_error(&format!("{}: {}", styled(BAD, "error"), plain(&error.message)));
    error.detail.iter().for_each(|detail| print_error(&plain(detail.trim_end())));
}

fn refuse(error: &Error, project: Option<&Project>, json: bool) -> Conclusion {
    show_error(error);
    if json {
        let diagnostics = project.map(|project| project.check().diagnostics).unwrap_or_default();
        print_json(
            &serde_json::json!({ "error": error.message, "detail": error.detail, "diagnostics": diagnostics }),
        );
    }
    Conclusion::Unusable
}

#[derive(Clone, Copy)]
struct Output {
    json: bool,
}

impl Output {
    fn show<T: serde::Serialize>(self, document: &T, text: impl FnOnce(&T) -> String) {
        if self.json { print_json(document) } else { print(&text(document)) }
    }
}

fn check(project: &Project, output: Output) -> Result<Conclusion, Error> {
    if !output.json {
        project.model()?;
    }
    let results = project.check();
    output.show(&results, summary::check);
    Ok(results.conclusion())
}

/// Runs long work with a spinner, which is gone before anything else is printed.
fn with_progress<T>(work: impl FnOnce(reqwright::Progress) -> T) -> T {
    let mut spinner = Spinner::new();
    work(&mut |describe| spinner.show(describe))
}

fn explore(session: &Session, args: &args::Explore, output: Output) -> Conclusion {
    let limits = args.search.limits(Limits { keep_going: args.keep_going, ..Limits::default() });
    let exploration = with_progress(|progress| session.explore(&limits, progress));
    output.show(&exploration, summary::exploration);
    Conclusion::of_exploration(&exploration)
}

fn generate(session: &Session, args: &args::Generate, output: Output) -> Result<Conclusion, Error> {
    let suite =
        with_progress(|progress| session.generate(&args.cover, &args.search.for_tests(), progress));
    let is_file = args.out.extension().is_some_and(|extension| extension == "json");
    let path = if is_file { args.out.clone() } else { args.out.join(StoredSuite::FILE_NAME) };
    write_file(&path, &(to_json(&suite) + "\n"))?;
    output
        .show(&suite, |suite| format!("{}\nwritten to {}", summary::suite(suite), path.display()));
    Ok(suite.conclusion())
}

fn watch_signals() -> Result<(), Error> {
    reqwright::install_signal_cleanup()
        .map_err(|error| Error::new(format!("cannot watch for signals: {error}")))
}

fn test(session: &Session, args: &args::Test, output: Output) -> Result<Conclusion, Error> {
    watch_signals()?;
    let options = TestOptions {
        target: args.against.clone(),
        suite: args.suite.as_deref().map(StoredSuite::read).transpose()?,
        criteria: args.cover.clone(),
        seed: args.seed,
        max_calls: args.max_calls,
        call_timeout: args.timeout,
        limits: args.search.for_tests(),
    };
    // A folder that cannot be written is better found before the run than after it.
    std::fs::create_dir_all(&args.out).map_err(|error| Error::io("create", &args.out, &error))?;
    let results = with_progress(|progress| session.test(&options, progress))?;
    let report = args.out.join("report.html");
    write_file(&args.out.join("results.json"), &(to_json(&results) + "\n"))?;
    write_file(&report, &reqwright::report::html(&results))?;
    output.show(&results, |results| {
        format!("{}\n  report  {}", summary::run(results), report.display())
    });
    Ok(Conclusion::of_verdict(results.verdict))
}

fn judge(session: &Session, args: &args::Judge, output: Output) -> Result<Conclusion, Error> {
    const BUFFER_BYTES: usize = 1 << 16;
    let (name, input): (_, Box<dyn std::io::Read>) = if args.log == Path::new("-") {
        ("<stdin>".to_owned(), Box::new(std::io::stdin()))
    } else {
        let file =
            std::fs::File::open(&args.log).map_err(|error| Error::io("read", &args.log, &error))?;
        (args.log.display().to_string(), Box::new(file))
    };
    let mut spinner = Spinner::new();
    let print_above = spinner.printer();
    let mut on_violation = |violation: &_| {
        if !output.json {
            print_above(&summary::violation(&name, violation));
        }
    };
    let judgement = session.judge(
        BufReader::with_capacity(BUFFER_BYTES, input),
        &mut on_violation,
        &mut |describe| spinner.show(describe),
    );
    drop(spinner);
    let judgement = judgement?;
    output.show(&judgement, |judgement| summary::judgement(&name, judgement));
    Ok(judgement.conclusion())
}
