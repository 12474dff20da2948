//! The `black_scholes` example, and the books that it reads.

use crate::{figure_after, run};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

fn price(csv: impl AsRef<[u8]>) -> Result<String, String> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("book.csv"), csv).unwrap();
    run("black_scholes", &folder, &["book.csv"])
}

fn prices(report: &str) -> Vec<f64> {
    let rows = report.lines().skip(1).take_while(|line| !line.starts_with("priced"));
    rows.map(|row| row.split_whitespace().last().unwrap().parse().unwrap()).collect()
}

const HEADER: &str = "spot,strike,rate,volatility,years,kind";
const ROW: &str = "42,40,0.1,0.2,0.5,call";

#[test]
fn the_built_in_book_agrees_with_plain_rust() {
    let report = run("black_scholes", &TempDir::new().unwrap(), &[]).unwrap();
    assert!(figure_after("largest difference:", &report) < 1e-4, "{report}");
    assert!(report.contains("plain Rust") && report.contains("times as fast"), "{report}");
}

#[test]
fn the_parsec_prices_are_within_a_ten_thousandth() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/parsec_options.csv");
    let Ok(csv) = fs::read_to_string(&path) else {
        // The harness hides what `eprintln!` prints.
        let notice = format!("skipped the PARSEC prices: there is no {}\n", path.display());
        return std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    };
    let (header, rows) = csv.split_once('\n').unwrap();
    let reference = |row: &str| row.rsplit(',').next().unwrap().parse::<f64>().unwrap();
    // So many copies are work enough for every thread.
    let rows = rows.repeat(128);
    let report = price(format!("{header}\n{rows}")).unwrap();
    let prices = prices(&report);
    assert_eq!(prices.len(), 512 * 128);
    for (price, row) in prices.iter().zip(rows.lines()) {
        assert!((price - reference(row)).abs() < 1e-4, "{price} for {row}");
    }
    assert!(figure_after("largest error:", &report) < 1e-4);
}

#[test]
fn the_largest_error_is_reported_with_its_line() {
    let report = price(format!("{HEADER},reference\n{ROW},4.76\n{ROW},\n{ROW},5.76\n")).unwrap();
    assert!(report.ends_with("largest error: 1.00e0 on line 4, of 2 reference(s)\n"), "{report}");
}

#[test]
fn a_book_reads_the_same_however_it_was_saved() {
    let plain = format!("{HEADER}\n{ROW}\n1234.5,1200,-0.005,0.25,2,put\n");
    let german = "spot;strike;rate;volatility;years;kind\n42;40;10 %;20 %;0,5;C\n\
                  1.234,50 €;1.200;\u{2212}0,5%;25%;2;P\n";
    let texts = [
        plain.clone(),
        format!("\u{FEFF}{}", plain.replace('\n', "\r\n")),
        plain.replace('\n', "\r"),
        plain.replace(',', "\t").to_uppercase(),
        plain.replace(',', " ; ").replace("-0.005", "(0.5%)"),
        plain.replace(',', ";").replace('.', ","),
        format!("My book, \"June\"\n\n,,,,,\n{}", plain.replace('\n', "\n\n,,,,,\n# a remark\n")),
        format!("{HEADER}\n{ROW},\n\"$1,234.50\", \"1200\",-5e-3,25%,2,Put,"),
        "note,kind,years,volatility,rate,strike,spot\n\"two\nlines, quoted\",call,.5,.2,.1,40,42\n\
         ,put,2,.25,-.005,\"1,200\",1234.5\n"
            .into(),
        german.into(),
    ];
    let utf16 = format!("\u{FEFF}{german}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"Gesch\xE4ft\n", plain.as_bytes()].concat();
    for file in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        let shown = String::from_utf8_lossy(&file).into_owned();
        let prices = prices(&price(file).unwrap_or_else(|error| panic!("{error}{shown}")));
        // By the closed form, in double precision.
        let right = |at: usize, want: f64| (prices[at] / want - 1.0).abs() < 1e-5;
        assert!(
            prices.len() == 2 && right(0, 4.759422) && right(1, 160.65471),
            "{prices:?}\n{shown}"
        );
    }
}

#[test]
fn a_bad_row_is_named_by_line_and_column() {
    let cases = [
        ("4x,40,0.1,0.2,0.5,call", "column 1 (spot): `4x` is not a number"),
        ("NaN,40,0.1,0.2,0.5,call", "column 1 (spot): `NaN` is not a number"),
        ("1e39,40,0.1,0.2,0.5,call", "column 1 (spot): `1e39` is not a finite f32"),
        ("4 2,40,0.1,0.2,0.5,call", "column 1 (spot): `4 2` is not a number"),
        ("42,-40,0.1,0.2,0.5,call", "column 2 (strike): `-40` must be greater than zero"),
        ("42,40%,0.1,0.2,0.5,call", "column 2 (strike): `40%` is not a number"),
        ("42,40,inf,0.2,0.5,call", "column 3 (rate): `inf` is not a finite f32"),
        ("42,40,,0.2,0.5,call", "column 3 (rate): the cell is empty"),
        ("42,40,5,0.2,0.5,call", "column 3 (rate): `5` is ambiguous; write `5%` or `500%`"),
        ("42,40,0.1,20,0.5,call", "column 4 (volatility): `20` is ambiguous"),
        ("42,40,0.1,0.2,0,call", "column 5 (years): `0` must be greater than zero"),
        ("42,40,0.1,0.2,0.5,swap", "column 6 (kind): `swap` is neither `call` nor `put`"),
        ("42,40,0.1,0.2,0.5", "column 6 (kind): the row has 5 cell(s) and the header has 6"),
        ("#N/A,40", "column 3 (rate): the row has 2 cell(s) and the header has 6"),
        ("42,5,40,0.1,0.2,0.5,call", "column 7: the row has 7 cell(s) and the header has 6"),
        ("42,40,0.1,0.2,0.5,\"call", "column 6: a quote is not closed"),
    ];
    for (row, message) in cases {
        let error =
            price(format!("Title\r\n{HEADER}\r\n{ROW}\r\n\r\n{row}\r\n{ROW}\r\n")).unwrap_err();
        assert!(error.starts_with(&format!("error: book.csv: line 5, {message}")), "{error}");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let cases = [
        (String::new(), "the file is empty"),
        ("PK\u{3}\u{4}\0\0".into(), "save the sheet as CSV"),
        (ROW.into(), "no line names the columns spot, strike"),
        (HEADER.into(), "line 1: there are no options"),
        (HEADER.replace("years", "days"), "line 1: the header has no column `years`"),
        (format!("{HEADER},Spot\n{ROW},1"), "line 1: columns 1 and 7 are both called `spot`"),
        (format!("{HEADER}\n42,40,-0.9,0.2,1000,put"), "line 2: these values are too extreme"),
        (
            HEADER.replace(',', ";") + "\n1,234;1200;1%;20%;2;put",
            "line 2, column 1 (spot): `1,234` could be 1234 or 1.234",
        ),
    ];
    for (file, message) in cases {
        let error = price(file).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    let error = run("black_scholes", &TempDir::new().unwrap(), &["absent.csv"]).unwrap_err();
    assert!(error.starts_with("error: absent.csv: "), "{error}");
}
