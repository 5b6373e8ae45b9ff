//! Excel: each sheet as CSV, read a cell at a time.

use std::collections::HashMap;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use ssfmt::{FormatOptions, NumberFormat};

use super::package::Package;
use crate::Error;
use crate::error::damaged;
use crate::header::Rows;
use crate::output::Output;
use crate::source::Source;
use crate::wording::{count, names, one_line};

const MAX_COLUMNS: u32 = 16_384;
/// Looking for formulas with no stored result takes a second pass, which larger workbooks are spared.
const MAX_FORMULA_SEARCH_BYTES: u64 = 32 << 20;

type Workbook<'a> = Xlsx<&'a mut dyn Source>;
type Formulas = HashMap<(u32, u32), String>;

pub fn read(package: Package<'_>, out: &mut Output) -> Result<String, Error> {
    let small = package.unpacked_bytes() <= MAX_FORMULA_SEARCH_BYTES;
    let mut workbook = Xlsx::new(package.into_zip().into_inner()).map_err(damaged)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut rows = Rows::default();
    for sheet in &sheets {
        let hidden = if sheet.visible == SheetVisible::Visible { "" } else { " (hidden)" };
        out.heading(&format!("## Sheet: {}{hidden}", one_line(&sheet.name)))?;
        let formulas = if small { uncalculated(&mut workbook, &sheet.name)? } else { Formulas::new() };
        rows = write_sheet(&mut workbook, &sheet.name, formulas, out)?;
    }
    let sheets: Vec<_> = sheets.into_iter().map(|sheet| sheet.name).collect();
    Ok(match sheets.len() {
        1 if !out.is_cut() => format!("Excel workbook, 1 sheet, {}", rows.describe()),
        number => format!("Excel workbook, {}: {}", count(number as u64, "sheet"), names(&sheets)),
    })
}

/// Libraries write formulas and leave it to Excel to work them out.
fn uncalculated(workbook: &mut Workbook<'_>, sheet: &str) -> Result<Formulas, Error> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut formulas = Formulas::new();
    while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
        if let (DataRef::Empty, Some(formula)) = (cell.value, cell.formula) {
            formulas.insert(cell.pos, format!("={formula}"));
        }
    }
    Ok(formulas)
}

fn write_sheet(
    workbook: &mut Workbook<'_>,
    sheet: &str,
    mut formulas: Formulas,
    out: &mut Output,
) -> Result<Rows, Error> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let codes = cells.styles().iter().map(|style| style.number_format.as_ref().map(|format| &format.format_code));
    let formats: Vec<_> = codes.map(|code| code.and_then(|code| number_format(code))).collect();
    let options = FormatOptions::default();
    let (mut rows, mut row, mut row_number) = (Rows::default(), Vec::new(), 0);
    while !out.is_cut()
        && let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)?
    {
        let (number, column) = cell.get_position();
        if column >= MAX_COLUMNS {
            return Err(Error::Damaged);
        }
        if std::mem::replace(&mut row_number, number) != number {
            write_row(&mut row, &mut rows, out)?;
        }
        let format = formats.get(style).and_then(Option::as_ref);
        let text = formulas.remove(&(number, column)).unwrap_or_else(|| shown(cell.get_value(), format, &options));
        if !text.is_empty() {
            row.resize(row.len().max(column as usize + 1), String::new());
            row[column as usize] = text;
        }
    }
    write_row(&mut row, &mut rows, out)?;
    Ok(rows)
}

fn write_row(row: &mut Vec<String>, rows: &mut Rows, out: &mut Output) -> Result<(), Error> {
    if row.is_empty() {
        return Ok(());
    }
    rows.add(row.iter().map(String::as_bytes));
    let quoted = |cell: String| {
        if cell.contains([',', '"', '\n', '\r']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
    };
    out.line(&row.drain(..).map(quoted).collect::<Vec<_>>().join(","))
}

fn number_format(code: &str) -> Option<NumberFormat> {
    if code.eq_ignore_ascii_case("general") || code == "@" { None } else { NumberFormat::parse(code).ok() }
}

fn formatted(value: f64, format: &NumberFormat, options: &FormatOptions) -> Option<String> {
    // 1.005 is stored as a little less, yet Excel rounds it up.
    let nudged = if value.fract() == 0.0 { value } else { value * (1.0 + f64::EPSILON) };
    // The library's digits are wrong past 64 bits.
    (value.abs() < 1e16).then(|| format.try_format(nudged, options).ok())?
}

fn shown(value: &DataRef<'_>, format: Option<&NumberFormat>, options: &FormatOptions) -> String {
    let number = |value: f64| match format.and_then(|format| formatted(value, format, options)) {
        Some(text) => text.trim().to_owned(),
        // Excel keeps 15 digits, which hides the error in 0.1 + 0.2.
        None => format!("{value:.14e}").parse().unwrap_or(value).to_string(),
    };
    match value {
        DataRef::Int(value) => number(*value as f64),
        DataRef::Float(value) => number(*value),
        DataRef::DateTime(time) if time.is_duration() => number(time.as_f64()),
        DataRef::DateTime(time) => date(time),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Bool(value) => value.to_string().to_uppercase(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// Year first, whatever the cell's format, since 01/02/24 means two things.
fn date(time: &ExcelDateTime) -> String {
    const LAST_DAY: f64 = 2_958_465.0;
    if !(0.0..LAST_DAY + 1.0).contains(&time.as_f64()) {
        return time.as_f64().to_string();
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let (date, clock) = (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
    match (hour, minute, second) {
        _ if time.as_f64() < 1.0 => clock,
        (0, 0, 0) => date,
        _ => format!("{date} {clock}"),
    }
}
