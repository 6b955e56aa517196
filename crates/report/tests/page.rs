//! Checks the report as text.

mod common;

use common::{failing, hostile, incomplete, irrigation, large, many_goals, passing, step};
use reqwright_report::*;

#[track_caller]
fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("no `{start}`"));
    rest.split_once(end).unwrap_or_else(|| panic!("no `{end}`")).0
}

/// The markup of the section, table row or article with this id.
#[track_caller]
fn part(results: &RunResults, tag: &str, id: &str) -> String {
    between(&html(results), &format!(" id=\"{id}\">"), &format!("</{tag}>")).to_owned()
}

#[track_caller]
fn assert_reads(markup: &str, phrase: &str) {
    let text: Vec<_> = markup.split('<').map(|it| it.rsplit('>').next().unwrap()).collect();
    let text = text.join(" ").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains(phrase), "`{phrase}` is not in: {text}");
}

/// The lines of the listing, with shaded text written as `[shade text]`.
fn shaded(text: &str, regions: &[(usize, usize, Shade)]) -> Vec<String> {
    let mut results = large(0);
    let regions = regions.iter().map(|&(start, end, shade)| Region { start, end, shade, hits: 1 });
    results.sources =
        vec![Source { file: "m".into(), text: text.into(), regions: regions.collect() }];
    (part(&results, "section", "source").split("<code>").skip(1))
        .map(|line| line.split_once("</code>").unwrap().0)
        .map(|line| line.replace("<span class=\"shade ", "[").replace("\">", " "))
        .map(|line| line.replace("</span>", "]"))
        .collect()
}

#[test]
fn the_verdict_is_one_sentence() {
    let says = |results, phrase| assert_reads(&part(&results, "header", "summary"), phrase);
    says(passing(), "Passed No fault was found in the implementation, and all 20 requirements");
    says(incomplete(), "but 3 of 20 requirements did not pass.");
    says(incomplete(), "17 passed 1 partial 1 untested 1 untestable");
    says(incomplete(), "Tests 19 Calls 10,412");
    says(incomplete(), "What limits this evidence The results hold for six");
    says(failing(), "2 faults in the implementation and 1 in the model, and 2 of 20 requirements");
    says(RunResults { failures: vec![], ..failing() }, "found 1 fault in the model");
    says(large(0), "the model names no requirements.");
}

#[test]
fn empty_sections_are_left_out() {
    let page = html(&RunResults {
        walks: Walks::default(),
        bindings: vec![],
        untested_refusals: vec![],
        notes: vec![],
        sources: vec![],
        ..large(0)
    });
    assert_eq!(page.matches("<h2>").count(), 1);
    assert_eq!(between(&page, "<nav", "</nav>").matches("<a ").count(), 2);
}

#[test]
fn equal_results_give_equal_pages() {
    let stored = serde_json::to_string(&failing()).unwrap();
    assert_eq!(html(&failing()), html(&serde_json::from_str(&stored).unwrap()));
}

#[test]
fn users_text_is_escaped_everywhere() {
    for page in [failing(), irrigation()].map(|results| html(&hostile(results))) {
        assert!(!page.contains("<script") && !page.contains("<img") && !page.contains("\"'>"));
        assert_eq!(page.matches("</style>").count(), 1);
    }
}

#[test]
fn ids_that_look_alike_get_their_own_anchors() {
    let mut results = large(3);
    for (requirement, id) in results.requirements.iter_mut().zip(["a b", "a_b", "a_20_b"]) {
        requirement.id = id.into();
    }
    assert_reads(&part(&results, "tr", "req-a_20_b"), "a b");
    assert_reads(&part(&results, "tr", "req-a_5f_b"), "a_b");
    assert_reads(&part(&results, "tr", "req-a_5f_20_5f_b"), "a_20_b");
}

#[test]
fn references_to_what_is_not_on_the_page_are_plain_text() {
    let mut results = large(1);
    results.tests.clear();
    results.requirements[0].locations = [("Other.mch", 1), ("Scheduler.mch", 9_999)]
        .map(|(file, line)| Location { file: file.into(), line })
        .into();
    let row = part(&results, "tr", "req-REQ1");
    assert_reads(&row, "Other.mch:1 line 9999 T1");
    assert!(!row.contains("<a "));
}

#[test]
fn a_link_recorded_at_one_end_shows_at_both() {
    let mut results = large(2);
    results.requirements[0].tests.clear();
    results.tests[1].requirements.clear();
    assert!(part(&results, "tr", "req-REQ1").contains("href=\"#test-T1\""));
    assert!(part(&results, "article", "test-T2").contains("href=\"#req-REQ2\""));
}

#[test]
fn the_grid_has_invar_and_init_rows_and_marks_outcomes() {
    let matrix = part(&failing(), "section", "matrix");
    assert_reads(&matrix, "REQ2 INVAR every test REQ3 INIT every test REQ4");
    assert!(between(&matrix, ">REQ14<", "</tr>").contains("aria-label=\"T11 failed\""));
}

#[test]
fn the_grid_counts_added_tests_that_it_has_no_room_for() {
    let mut results = passing();
    let added = results.tests[17].clone();
    results.tests.extend((20..60).map(|n| Test { id: format!("T{n}"), ..added.clone() }));
    let matrix = part(&results, "section", "matrix");
    assert_reads(&matrix, "T17 Added");
    assert_reads(&matrix, "REQ10 41 REQ11");
}

#[test]
fn large_runs_have_links_but_no_grid_and_grow_linearly() {
    let (page, doubled) = (html(&large(2_000)), html(&large(4_000)));
    assert!(!page.contains("id=\"matrix\""));
    assert!(page.contains("href=\"#test-T2000\"") && page.contains("href=\"#req-REQ2000\""));
    assert!(doubled.len() < page.len() * 21 / 10);
}

#[test]
fn a_test_shows_its_phases_and_says_when_it_resets() {
    let test = part(&passing(), "article", "test-T3");
    assert_reads(&test, "Preamble create(p1) → OK Body create(p1) → AlreadyExists Observation");
    assert_reads(&test, "Postamble A reset");
    let tests = part(&passing(), "section", "tests");
    assert_reads(&tests, "Added during the run 2 tests");
    assert_reads(&tests, "12 walks, 9,600 calls");
}

#[test]
fn folding_keeps_every_step_and_never_hides_the_blamed_one() {
    let mut results = failing();
    results.failures[0].steps = (1..=100).map(|n| step(&format!("op({n})"), "", None)).collect();
    results.failures[0].blamed_step = Some(49);
    let failure = part(&results, "article", "failure-F1");
    assert_eq!(failure.matches("class=\"call\"").count(), 100);
    assert_reads(between(&failure, "</details>", "<details"), "50 op(50) At fault");
    assert_reads(&failure, "op(3) 45 more steps");
}

#[test]
fn a_failed_reset_and_a_timeout_are_drawn() {
    let mut results = failing();
    results.failures[0].kind = "timeout".into();
    results.failures[1].steps.clear();
    assert_reads(&part(&results, "article", "failure-F1"), "status() no answer");
    assert_reads(&part(&results, "article", "failure-F2"), "reset capacity = 6 At fault");
}

#[test]
fn only_whole_results_are_picked_out() {
    let mut results = failing();
    results.failures[0].actual = "already = {p1}, ready = {p1}".into();
    let failure = part(&results, "article", "failure-F1");
    assert!(failure.contains("already = {p1}, <mark>ready = {p1}</mark>"));
}

#[test]
fn paired_backticks_in_a_message_become_code() {
    let mut results = failing();
    results.notes = vec!["`a<b` holds".into(), "a ` alone".into()];
    let summary = part(&results, "header", "summary");
    assert!(summary.contains("<li><code class=\"quoted\">a&#60;b</code> holds</li>"));
    assert!(summary.contains("<li>a ` alone</li>"));
}

#[test]
fn a_finding_shows_its_path_and_state() {
    let findings = part(&failing(), "section", "findings");
    assert_reads(&findings, "create(p1) → OK admit(p1) → OK State state = {p1 ↦ Ready}");
}

#[test]
fn the_innermost_region_wins_in_any_order() {
    let (outer, inner) = ((0, 6, Shade::Failed), (2, 4, Shade::Covered));
    for regions in [[outer, inner], [inner, outer]] {
        assert_eq!(shaded("abcdefg", &regions), ["[failed ab][covered cd][failed ef]g"]);
    }
}

#[test]
fn the_worse_shade_wins_among_identical_regions() {
    let order = [Shade::Covered, Shade::Infeasible, Shade::Uncovered, Shade::Failed];
    for (pair, worse) in order.windows(2).zip(["[infeasible a]", "[uncovered a]", "[failed a]"]) {
        assert_eq!(shaded("a", &[(0, 1, pair[0]), (0, 1, pair[1])]), [worse]);
        assert_eq!(shaded("a", &[(0, 1, pair[1]), (0, 1, pair[0])]), [worse]);
    }
}

#[test]
fn shading_crosses_lines_and_spares_indents() {
    assert_eq!(
        shaded("a\r\n\r\n  b c\n", &[(0, 8, Shade::Covered)]),
        ["[covered a]", "", "  [covered b] c"]
    );
}

#[test]
fn no_offsets_lose_text_or_panic() {
    let text = "é∈\r\n 𝔹x\n ";
    let offsets = || (0..text.len() + 2).chain([usize::MAX]);
    for (start, end) in offsets().flat_map(|start| offsets().map(move |end| (start, end))) {
        let lines = shaded(text, &[(start, end, Shade::Covered), (1, 9, Shade::Covered)]);
        let plain = lines.iter().map(|line| line.replace("[covered ", "").replace(']', ""));
        assert!(plain.eq(text.lines()), "{start}..{end} gives {lines:?}");
    }
}

#[test]
fn the_goal_graph_gives_each_verdict_in_words_and_draws_shared_parts_again() {
    let section = part(&irrigation(), "section", "goals");
    let graph = between(&section, "<svg class=\"graph\"", "<table");
    let names = graph.split("class=\"name\" y=\"18\">").skip(1);
    let names: Vec<_> = names.map(|rest| rest.split('<').next().unwrap()).collect();
    assert_eq!(
        names.join(" "),
        "Crops Sense REQ4 Read REQ5 Thrift REQ14 REQ10 Sense REQ16 Irrigate"
    );
    assert_reads(graph, "AND OR AND AND");
    assert_eq!(graph.matches("class=\"alternative\"").count(), 2);
    assert_reads(between(graph, "#req-REQ10", "</a>"), "REQ10 Partial");
    assert_reads(between(graph, "#scenario-Irrigate", "</a>"), "Irrigate Failed A cycle reads");
    assert_reads(
        between(graph, "goal passed repeat", "</a>"),
        "Sense Passed Shared, and drawn above",
    );
    let row = part(&irrigation(), "tr", "goal-Crops");
    assert_reads(&row, "It is as good as its parts. line 12 Sense , Thrift , Irrigate");
}

#[test]
fn goals_in_a_long_ring_and_parts_that_are_not_listed_are_drawn() {
    let mut results = many_goals(20_000);
    for (at, goal) in results.goals.iter_mut().enumerate() {
        goal.parts = Some(Refinement::Part(format!("G{}", (at + 1) % 20_000)));
    }
    let page = html(&results);
    assert_eq!(page.matches("<g class=\"node").count(), 30_000);
    assert!(between(&page, "class=\"graph\" width=\"", "\"").parse::<u32>().unwrap() <= 960);
    results.goals.truncate(1);
    assert_reads(&part(&results, "section", "goals"), "G1 Unknown");
}

#[test]
fn the_goal_graph_grows_linearly() {
    let size = |count| part(&many_goals(count), "section", "goals").len();
    assert!(size(2_000) < size(1_000) * 21 / 10);
}

#[test]
fn a_scenario_shows_its_coverage_and_failures() {
    let results = irrigation();
    let row = part(&results, "tr", "scenario-Irrigate");
    assert_reads(&row, "Failed A cycle reads each zone");
    assert_reads(&row, "Failure F1 , F2 10 of 14 objectives met 2 not met");
    for (words, index) in [("1 unknown", 1), ("1 infeasible", 12)] {
        let id = &results.objectives[index].id;
        let anchor = between(between(&row, words, "</div>"), "href=\"#", "\"");
        assert_reads(&part(&results, "tr", anchor), id);
    }
}

#[test]
fn a_requirement_in_a_scenario_is_not_exercised_by_every_test() {
    assert!(!part(&irrigation(), "tr", "req-REQ4").contains("every test"));
}

#[test]
fn requests_and_signals_stand_under_their_call_and_in_its_phase() {
    let mut results = irrigation();
    results.tests[0].steps[4].phase = Some(Phase::Body);
    let test = part(&results, "article", "test-T1");
    assert_reads(&test, "Steps As it starts request clock.time() → 0 start_cycle() → true");
    let cycle = between(&test, "start_cycle()", "</ol>");
    assert_reads(cycle, "request sensor(North).read() → Level(12) signal operator.alert(East)");
    assert_reads(&test, "Body minute() request valve(North, 1).open() → ok");
    assert_reads(&test, "12 more steps");
    assert_eq!(test.matches("sensor(West)").count(), 20);
    assert_reads(&part(&results, "article", "test-T2"), "21 more calls");
}

#[test]
fn a_failure_in_a_scenario_shows_its_position_goals_and_actors() {
    let failure = |id| part(&irrigation(), "article", &format!("failure-{id}"));
    let unexpected = failure("F1");
    assert_reads(&unexpected, "Fails the goals Crops , Thrift");
    assert_reads(&unexpected, "In the scenario Irrigate, line 31 Water(North), line 40");
    assert_reads(&unexpected, "Tester Implementation clock sensor operator valve");
    assert_reads(
        &unexpected,
        "2 start_cycle() 3 sensor(North).read() Level(12) 4 operator.alert(East) true",
    );
    assert_reads(
        &unexpected,
        "6 valve(North, 1).open() At fault Expected, any one of valve(North, 1).close()",
    );
    assert_reads(&failure("F2"), "Level(12) return At fault Expected sensor(East).read()");
    assert!(!failure("F3").contains("wrong") && !failure("F3").contains("Actual"));
}

#[test]
fn many_actors_share_one_lifeline() {
    let mut results = irrigation();
    let step = results.failures[0].steps[0].clone();
    results.failures[0].steps.insert(0, Step { operation: "pump.run".into(), ..step });
    let failure = part(&results, "article", "failure-F1");
    assert_eq!(failure.matches("class=\"played\"").count(), 1);
}
