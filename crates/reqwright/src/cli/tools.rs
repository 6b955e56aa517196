//! The commands that help to set up a run: `init`, `bind` and `simulate`.

use reqwright::{Conclusion, Deviation, Error, Session};

use crate::summary::bearing;
use crate::terminal::{plain, print_error};
use crate::{Output, args, watch_signals};

pub fn init(args: &args::Init, output: Output) -> Result<Conclusion, Error> {
    output.show(&reqwright::init(&args.folder)?, |done| {
        let wrote: String = done.files.iter().map(|file| format!("wrote {file}\n")).collect();
        plain(&format!("{wrote}next: {}", done.next))
    });
    Ok(Conclusion::Holds)
}

pub fn bind(session: &Session, args: &args::Bind, output: Output) -> Result<Conclusion, Error> {
    if let Some(file) = &args.interface {
        output.show(&session.interface(file.as_deref())?, |made| match &made.file {
            Some(file) => plain(&format!("written to {file}")),
            None => plain(made.interface.trim_end()),
        });
        return Ok(Conclusion::Holds);
    }
    watch_signals()?;
    output.show(&session.bind(args.against.as_deref(), args.timeout)?, |bound| {
        let rows = bound.bindings.iter().map(|it| [&it.operation, &it.method, &it.reason]);
        let heading = ["model", &bound.target, "reason"].map(str::to_owned);
        table([heading].into_iter().chain(rows.map(|row| row.map(String::clone))).collect())
    });
    Ok(Conclusion::Holds)
}

pub fn simulate(
    session: &Session,
    args: &args::Simulate,
    output: Output,
) -> Result<Conclusion, Error> {
    let deviation = args.deviate.as_deref().map(|id| session.deviation(id)).transpose()?;
    if args.list {
        let mut listed = session.deviations();
        listed.deviations.retain(|it| deviation.as_ref().is_none_or(|chosen| chosen.id == it.id));
        output.show(&listed, |listed| match &listed.deviations[..] {
            [] => "the model allows no deviation".to_owned(),
            all => table(all.iter().map(row).collect()),
        });
        return Ok(Conclusion::Holds);
    }
    deviation.iter().for_each(|it| print_error(&format!("deviation: {}", table(vec![row(it)]))));
    let (mut input, mut replies) = (std::io::stdin().lock(), std::io::stdout().lock());
    session.simulate(deviation.as_ref(), args.seed, &mut input, &mut replies)
}

fn row(deviation: &Deviation) -> [String; 3] {
    let Deviation { id, location, description, requirements, .. } = deviation;
    let place = format!("{}:{}", location.file, location.line);
    [id.clone(), place, format!("{description}{}", bearing(requirements))]
}

fn table(rows: Vec<[String; 3]>) -> String {
    let [one, two] = [0, 1].map(|at| rows.iter().map(|row| row[at].chars().count()).max());
    let (one, two) = (one.unwrap_or(0), two.unwrap_or(0));
    let lines = rows.iter().map(|[a, b, c]| plain(&format!("{a:one$}  {b:two$}  {c}")));
    lines.collect::<Vec<_>>().join("\n")
}
