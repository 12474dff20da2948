//! Reads CSV as spreadsheets and people save it: finds the encoding, the separator and the header.

/// The cells of one record, trimmed, and the line that it starts on.
#[derive(Clone)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

/// A header in lower case, and the rows under it. Each has a cell for every named column.
pub struct Table {
    pub separator: u8,
    pub header: Row,
    pub rows: Vec<Row>,
}

impl Table {
    /// Reads the table whose header has all of the `required` names, skipping any titles above it.
    pub fn read(bytes: &[u8], required: &[&str]) -> Result<Self, String> {
        let text = decode(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        let (separator, header) = find_header(&text, required)?;
        let named = header.cells.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        let mut rows: Vec<Row> = Vec::new();
        for row in records(&text, separator).skip_while(|row| row.line <= header.line) {
            let is_comment = row.cells[0].starts_with('#')
                && !row.cells[1..].iter().any(|cell| cell.starts_with(char::is_numeric));
            let is_blank = row.cells.iter().all(String::is_empty);
            // Files that were joined end to end repeat their header.
            let repeats =
                row.cells.iter().map(|cell| name_of(cell)).eq(header.cells.iter().cloned());
            if !(is_comment || is_blank || repeats) {
                check_quotes(&row, separator, named)?;
                check_width(&row, rows.first().unwrap_or(&row), &header, named)?;
                rows.push(row);
            }
        }
        Ok(Self { separator, header, rows })
    }

    /// The index of the column called `name`, if there is one.
    pub fn column(&self, name: &str) -> Result<Option<usize>, String> {
        let mut found = (0..self.header.cells.len()).filter(|&at| self.header.cells[at] == name);
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => Err(format!(
                "line {}: columns {} and {} are both called `{name}`",
                self.header.line,
                first + 1,
                second + 1
            )),
            (first, _) => Ok(first),
        }
    }
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, 1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        // Whatever else it is, Latin-1 gets its digits and our column names right.
        _ => String::from_utf8(bytes.to_vec())
            .unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect()),
    };
    if text.contains('\0') {
        return Err("this is not a text file; save the sheet as CSV".into());
    }
    // Byte-order marks, zero-width spaces, and the end-of-file mark of DOS.
    Ok(text.replace(['\u{FEFF}', '\u{200B}', '\u{1A}'], ""))
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records().map(|record| {
        let record = record.expect("text in memory can be read, whatever its widths");
        let start = record.position().expect("a record that was read has a position");
        // The position is that of the empty lines before the record.
        let rest = &text.as_bytes()[start.byte() as usize..];
        let skipped = rest.iter().take_while(|&&byte| byte == b'\n').count();
        Row { line: start.line() as usize + skipped, cells: record.iter().map(trim).collect() }
    })
}

/// Quotes survive the parser where a space comes before them.
fn trim(cell: &str) -> String {
    let cell = cell.trim();
    let unquote = |quote| cell.strip_prefix(quote)?.strip_suffix(quote);
    unquote('"').or_else(|| unquote('\'')).unwrap_or(cell).trim().to_owned()
}

fn name_of(cell: &str) -> String {
    cell.trim_start_matches('#').trim().to_lowercase()
}

/// Finds the separator and the row that give the most of the `required` names.
fn find_header(text: &str, required: &[&str]) -> Result<(u8, Row), String> {
    const MOST_TITLE_ROWS: usize = 1000;
    let missing = |row: &Row| -> Vec<&str> {
        let is_missing = |name: &&str| !row.cells.iter().any(|cell| cell == name);
        required.iter().copied().filter(is_missing).collect()
    };
    let candidates = b",;\t|".iter().flat_map(|&separator| {
        records(text, separator).take(MOST_TITLE_ROWS).map(move |Row { line, cells }| {
            (separator, Row { line, cells: cells.iter().map(|cell| name_of(cell)).collect() })
        })
    });
    let best = candidates.min_by_key(|(_, row)| (missing(row).len(), row.line));
    let (separator, header) = best.ok_or("the file is empty")?;
    match missing(&header) {
        names if names.is_empty() => Ok((separator, header)),
        names if names.len() == required.len() => Err(format!(
            "no line names the columns {}, separated by commas, semicolons or tabs",
            required.join(", ")
        )),
        names => Err(format!(
            "line {}: the header has no column `{}`; it has {}",
            header.line,
            names.join("` and no `"),
            header.cells.join(", ")
        )),
    }
}

/// A stray quote would otherwise hide the rows after it inside one cell.
fn check_quotes(row: &Row, separator: u8, named: usize) -> Result<(), String> {
    let is_a_row = |line: &str| line.split(char::from(separator)).count() >= named;
    match row.cells.iter().position(|cell| cell.lines().skip(1).any(is_a_row)) {
        Some(at) => Err(format!("line {}, column {}: a quote is not closed", row.line, at + 1)),
        None => Ok(()),
    }
}

/// A cell too many or too few would shift values into the wrong columns. Empty cells at the end are
/// harmless if every row has them.
fn check_width(row: &Row, first: &Row, header: &Row, named: usize) -> Result<(), String> {
    let (line, width, expected) = (row.line, row.cells.len(), header.cells.len());
    let counts = format!("the row has {width} cell(s) and the header has {expected}");
    if width < named {
        return Err(format!(
            "line {line}, column {} ({}): {counts}",
            width + 1,
            header.cells[width]
        ));
    }
    let is_padded = row.cells.iter().skip(expected).all(String::is_empty);
    if width > expected && !(is_padded && width == first.cells.len()) {
        let hint = "put quotes round a cell that holds the separator";
        return Err(format!("line {line}, column {}: {counts}; {hint}", expected + 1));
    }
    Ok(())
}
