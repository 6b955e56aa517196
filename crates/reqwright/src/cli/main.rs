use reqwright::*;
fn main() {
    std::thread::Builder::new()
        .stack_size(256 << 20)
        .spawn(|| {
            let a: Vec<String> = std::env::args().collect();
            let p = Project::open(
                a[2].as_ref(),
                &ModelOptions { prob_defaults: true, ..Default::default() },
            )
            .unwrap();
            let Ok(s) = Session::new(&p) else {
                println!("{}", serde_json::to_string(&p.check()).unwrap());
                return;
            };
            let e = s.explore(
                &Limits {
                    keep_going: true,
                    max_time: std::time::Duration::from_secs(20),
                    ..Default::default()
                },
                &mut |_| {},
            );
            println!("{}", serde_json::to_string(&e).unwrap());
        })
        .unwrap()
        .join()
        .unwrap();
}
