//! The examples that print numbers.

use crate::figure_after;
use tempfile::TempDir;

fn run(line: &str) -> Result<String, String> {
    let words: Vec<_> = line.split(' ').collect();
    crate::run(words[0], &TempDir::new().unwrap(), &words[1..])
}

/// The numbers at the start of each line that has some.
fn table(report: &str) -> Vec<Vec<f64>> {
    let numbers =
        |line: &str| line.split_whitespace().map_while(|word| word.parse().ok()).collect();
    report.lines().map(numbers).filter(|row: &Vec<f64>| row.len() > 1).collect()
}

#[test]
fn american_puts_have_their_known_prices() {
    let report = run("american --options 20").unwrap();
    let rows = table(&report);
    assert_eq!(rows.len(), 10);
    // Spot 36, strike 40, 6%, 20%, a year: the converged American price, and the European.
    assert!((rows[0][5] - 4.4867).abs() < 1e-3 && (rows[0][6] - 3.8443).abs() < 1e-4, "{report}");
    assert!(rows.iter().all(|row| row[5] >= row[6].max(row[1] - row[0]) - 0.01), "{report}");
    assert!(figure_after("difference from plain Rust:", &report) < 1e-10, "{report}");
    // With one step, it is best to exercise at once.
    assert_eq!(table(&run("american --options=1 --steps=1").unwrap())[0][5], 4.0);
}

#[test]
fn nbody_conserves_energy_and_momentum() {
    let report = run("nbody --bodies 101 --steps 505").unwrap();
    let rows = table(&report);
    assert_eq!(rows.last().unwrap()[0], 505.0);
    // A cloud that never moved would not drift at all.
    assert!(rows.iter().all(|row| row[2] != 0.0 && row[2].abs() < 1e-4), "{report}");
    assert!(rows.iter().all(|row| (-0.5..-0.3).contains(&row[1]) && row[3] < 1e-14), "{report}");
    assert!(figure_after("difference from plain Rust:", &report) < 1e-12, "{report}");
}

#[test]
fn kmeans_finds_the_sources_and_keeps_an_empty_cluster() {
    let report = run("kmeans --points 20000 --clusters 5").unwrap();
    let mut rows = table(&report);
    assert_eq!(rows.pop().unwrap(), [0.0, 999.0, 999.0]);
    assert_eq!((rows.len(), rows.iter().map(|row| row[0]).sum::<f64>()), (5, 20000.0));
    assert!(rows.iter().all(|row| (row[1] - row[3]).hypot(row[2] - row[4]) < 0.1), "{report}");
    assert!(figure_after("difference from plain Rust:", &report) < 1e-10, "{report}");
}

#[test]
fn monte_carlo_has_the_same_bits_on_any_threads() {
    let report = run("monte_carlo --paths 1000000").unwrap();
    let cells = |at| {
        let rows = report.lines().skip(1).take(3);
        rows.map(|row| row.split_whitespace().nth(at).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(cells(0), ["1", "2", "7"]);
    assert_eq!(cells(2), [cells(2)[0]; 3]);
    let price = figure_after("simulated:", &report);
    let error = figure_after("standard error:", &report);
    assert_eq!(figure_after("closed form:", &report), 0.808599);
    assert!(
        (0.0017..0.0019).contains(&error) && (price - 0.808599).abs() < 4.0 * error,
        "{report}"
    );
    let other = run("monte_carlo --paths 1000000 --seed 2").unwrap();
    assert_ne!(figure_after("simulated:", &other), price);
}

#[test]
fn a_bad_argument_is_named() {
    let cases = [
        ("american --steps 0", "--steps needs a whole number from 1 to 10000, not `0`"),
        ("american --steps 5 --steps 6", "--steps is given twice"),
        ("nbody --bodies", "--bodies needs a whole number from 2 to 100000\n"),
        ("nbody 5", "unexpected argument `5`\nusage: nbody"),
        ("kmeans --points 3", "--points needs a whole number from 8 to"),
        ("monte_carlo --seed -1", "--seed needs a whole number from 0 to"),
        ("monte_carlo --path 5", "unexpected argument `--path`"),
        ("blur --sigma NaN", "--sigma needs a number from 0.1 to"),
    ];
    for (line, message) in cases {
        let error = run(line).unwrap_err();
        assert!(error.starts_with(&format!("error: {message}")), "{line}: {error}");
    }
    assert!(run("kmeans --help").unwrap().starts_with("usage: kmeans"));
}
