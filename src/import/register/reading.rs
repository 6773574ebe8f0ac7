//! Reading a register's rows under a match of columns to fields.

use super::{
    Column, ColumnAmbiguity, ImportMapping, RawRegister, Register, RegisterRow, Target,
    amounts::Amounts,
    cells::{self, ColumnReader, Reading},
    entry::fingerprint_of,
    matching::{self, Heading},
    own_export,
    target::Figure,
};
use crate::{
    domain::{number::format_number, text::quoted},
    import::{Problem, Unusable, table::Row},
    spreadsheet::unguard,
};

/// A matched column, with a reading of its cell in every row.
struct ReadColumn<'a> {
    reader: ColumnReader<'a>,
    readings: Vec<Result<Reading, String>>,
}

impl RawRegister {
    /// Headings that `told` leaves out are matched by their words.
    pub fn register(&self, told: &ImportMapping) -> Result<Register, Unusable> {
        if let Some(register) = own_export::read(self)? {
            return Ok(register);
        }
        let mut register = Register::empty(self, told.clone());
        let read = self.read_columns(&mut register)?;
        let blank = Reading::default();
        let mut unused = Vec::new();
        for (at, row) in self.rows.iter().enumerate() {
            let mut readings = Vec::new();
            for ReadColumn { reader, readings: of_column } in &read {
                match &of_column[at] {
                    Ok(reading) => readings.push((reader.target, reading)),
                    Err(reason) => {
                        readings.push((reader.target, &blank));
                        let (column, reason) =
                            (Some(reader.heading.into()), format!("{reason}. The field stays blank"));
                        register.report.problems.push(Problem { line: row.line, column, reason });
                    }
                }
            }
            let cells = self.cells(row, &register.columns);
            match RegisterRow::new(row.line, cells, &readings, told.makes_titles == Some(true)) {
                Ok(entry) => {
                    let record = self.record_column.and_then(|column| row.get(column).parse().ok());
                    register.rows.push(RegisterRow { record, ..entry });
                }
                Err(why) => unused.push((row.line, why)),
            }
        }
        register.report.retract(unused)?;
        register.hidden =
            self.hidden_rows.iter().map(|row| fingerprint_of(&self.cells(row, &register.columns))).collect();
        Ok(register)
    }

    /// Gives the register its columns, and returns those that can be read.
    fn read_columns(&self, register: &mut Register) -> Result<Vec<ReadColumn<'_>>, Unusable> {
        let headings: Vec<_> = self.columns.iter().map(|(position, text)| self.heading(*position, text)).collect();
        let mut guesses = matching::assign(&headings, &register.told.matches)?;
        let amounts = Amounts::of(self, &guesses);
        register.remarks.extend(amounts.check(&mut guesses));
        let mut read = Vec::new();
        for (at, ((position, heading), guess)) in self.columns.iter().zip(guesses).enumerate() {
            let mut doubt = guess.doubt;
            if let (Some(target), None) = (guess.target, &doubt) {
                match self.read_column(self.reader(*position, heading, target), guess.is_told, &amounts, at, register) {
                    Ok(column) => read.push(column),
                    Err(found) => doubt = Some(found),
                }
            }
            if let Some(doubt) = &doubt {
                let (column, reason) = (Some(heading.clone()), format!("The column stays unmatched. {doubt}"));
                register.report.problems.push(Problem { line: self.header_line, column, reason });
            }
            let example = self.rows.iter().map(|row| row.shown(*position).trim()).find(|cell| !cell.is_empty());
            let example = example.unwrap_or_default().into();
            register.columns.push(Column { heading: heading.clone(), example, target: guess.target, doubt });
        }
        Ok(read)
    }

    fn heading<'a>(&self, position: usize, text: &'a str) -> Heading<'a> {
        let mut filled =
            self.rows.iter().map(|row| row.shown(position).trim()).filter(|cell| !cell.is_empty()).peekable();
        let holds_only_numbers = filled.peek().is_some() && filled.all(|cell| cell.parse::<u64>().is_ok());
        Heading { text, is_hidden: self.header.hides(position), holds_only_numbers }
    }

    fn reader<'a>(&self, position: usize, heading: &'a str, target: Target) -> ColumnReader<'a> {
        let mut units = self.units_of(position, heading);
        if let (Some(Figure::Total), Some(title)) = (target.figure(), self.units_in_title()) {
            units = units.or(&title);
        }
        ColumnReader { position, heading, target, units }
    }

    /// What would make a guess wrong is only pointed out to a person who chose the field.
    fn read_column<'a>(
        &self,
        reader: ColumnReader<'a>,
        is_told: bool,
        amounts: &Amounts<'_>,
        at: usize,
        register: &mut Register,
    ) -> Result<ReadColumn<'a>, ColumnAmbiguity> {
        let ColumnReader { position, target, .. } = reader;
        let [heading, field] = [reader.heading, &target.label()].map(quoted);
        let mismatch = cells::mismatch(target, &reader.units);
        if let (Some(why), false) = (mismatch, is_told) {
            return Err(ColumnAmbiguity::Meaning(format!("By its heading, it {why}.")));
        }
        let mut readings = reader.read(self, &register.told).map_err(ColumnAmbiguity::Spelling)?;
        if !is_told && !cells::mostly_fit(&readings) {
            return Err(ColumnAmbiguity::Meaning(format!("Most of its values do not fit {field}.")));
        }
        if let Some(why) = mismatch {
            register.remarks.push(format!("{heading} is read as {field}, as it is matched. By its heading, it {why}."));
        }
        if let (Some(scale), Some(_)) = (reader.units.scale, target.figure()) {
            let scale = format_number(scale);
            register.remarks.push(format!("The figures under {heading} are multiplied by {scale}, as the file says."));
        }
        if target.adds_up()
            && self.rows.iter().any(|row| row.get(position).is_empty() && !row.shown(position).trim().is_empty())
        {
            register.remarks.push(format!("A merged cell under {heading} counts once, for the first of its rows."));
        }
        // An order's total stays on the first of its rows only.
        if target.figure() == Some(Figure::Total) {
            for row in amounts.repeating_rows(at, register.told.repeated_total).map_err(ColumnAmbiguity::Spelling)? {
                readings[row] = Ok(Reading::default());
            }
        }
        Ok(ReadColumn { reader, readings })
    }

    /// A row's own cells as they are shown. A merged figure stays in its first row, unless it is known to be no sum.
    fn cells(&self, row: &Row, columns: &[Column]) -> Vec<String> {
        let cell = |(&(position, _), column): (&(usize, String), &Column)| {
            let may_add_up = column.read_as().is_none_or(Target::adds_up);
            let text = if may_add_up && row.as_written(position).is_empty() { "" } else { row.shown(position) };
            unguard(text).replace('\0', "")
        };
        self.columns.iter().zip(columns).map(cell).collect()
    }
}
