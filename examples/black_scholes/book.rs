//! Turns a CSV file into options, or says which line and column is wrong.

use crate::number::{self, Mark, Unit};
use crate::price::Contract;
use crate::table::{Row, Table};

/// An option, and what else its row says.
pub struct Entry {
    pub line: usize,
    pub contract: Contract,
    pub reference: Option<f64>,
}

const REQUIRED: [&str; 6] = ["spot", "strike", "rate", "volatility", "years", "kind"];

pub fn read(bytes: &[u8]) -> Result<Vec<Entry>, String> {
    let table = Table::read(bytes, &REQUIRED)?;
    let mut at = [0; REQUIRED.len()];
    for (at, name) in at.iter_mut().zip(REQUIRED) {
        *at = table.column(name)?.expect("the header has every required name");
    }
    let [spot, strike, rate, volatility, years, kind] = at;
    let reference = table.column("reference")?;
    if table.rows.is_empty() {
        return Err(format!("line {}: there are no options under the header", table.header.line));
    }
    let money = [spot, strike].into_iter().chain(reference).map(|at| (at, Unit::Money));
    let others = [(rate, Unit::Fraction), (volatility, Unit::Fraction), (years, Unit::Years)];
    let mark = decimal_mark(&table, &money.chain(others).collect::<Vec<_>>());

    let entry = |row: &Row| {
        let cell = |at| Cell { table: &table, row, at, mark };
        let contract = Contract {
            spot: cell(spot).positive(Unit::Money)?,
            strike: cell(strike).positive(Unit::Money)?,
            // Rates can be zero, and negative.
            rate: cell(rate).plausible(cell(rate).number(Unit::Fraction)? as f32, 1.0)?,
            volatility: cell(volatility)
                .plausible(cell(volatility).positive(Unit::Fraction)?, 5.0)?,
            years: cell(years).positive(Unit::Years)?,
            is_call: cell(kind).is_call()?,
        };
        let reference = reference.map(cell).filter(|cell| !cell.is_missing());
        let reference = reference.map(|cell| cell.number(Unit::Money)).transpose()?;
        Ok(Entry { line: row.line, contract, reference })
    };
    table.rows.iter().map(entry).collect()
}

/// The decimal mark of the whole file, unless its numbers disagree or leave it open.
fn decimal_mark(table: &Table, columns: &[(usize, Unit)]) -> Option<Mark> {
    let mut marks = table.rows.iter().flat_map(|row| {
        columns.iter().filter_map(|&(at, unit)| number::mark_of(&row.cells[at], unit))
    });
    match marks.next() {
        Some(first) => marks.all(|mark| mark == first).then_some(first),
        None => (table.separator == b',').then_some(Mark::Point),
    }
}

struct Cell<'a> {
    table: &'a Table,
    row: &'a Row,
    at: usize,
    mark: Option<Mark>,
}

impl Cell<'_> {
    fn text(&self) -> &str {
        &self.row.cells[self.at]
    }

    fn refuse<T>(&self, why: &str) -> Result<T, String> {
        let (line, column, name) = (self.row.line, self.at + 1, &self.table.header.cells[self.at]);
        let place = format!("line {line}, column {column} ({name})");
        Err(match self.text() {
            "" => format!("{place}: the cell is empty"),
            text => format!("{place}: `{:.60}` {why}", text.replace(char::is_control, "\u{FFFD}")),
        })
    }

    fn is_missing(&self) -> bool {
        ["", "-", "na", "n/a", "#n/a", "null"].contains(&&*self.text().to_lowercase())
    }

    fn is_call(&self) -> Result<bool, String> {
        match &*self.text().to_lowercase() {
            "call" | "c" => Ok(true),
            "put" | "p" => Ok(false),
            _ => self.refuse("is neither `call` nor `put`"),
        }
    }

    fn number(&self, unit: Unit) -> Result<f64, String> {
        let value = number::parse(self.text(), unit, self.mark).or_else(|why| self.refuse(&why))?;
        if (value as f32).is_finite() { Ok(value) } else { self.refuse("is not a finite f32") }
    }

    fn positive(&self, unit: Unit) -> Result<f32, String> {
        let value = self.number(unit)? as f32;
        if value > 0.0 { Ok(value) } else { self.refuse("must be greater than zero") }
    }

    /// From `limit` up, a bare number is far more likely a percentage that has lost its sign.
    fn plausible(&self, fraction: f32, limit: f32) -> Result<f32, String> {
        if fraction.abs() < limit || self.text().contains('%') {
            return Ok(fraction);
        }
        let literally = fraction * 100.0;
        self.refuse(&format!("is ambiguous; write `{fraction}%` or `{literally:.0}%`"))
    }
}
