//! One number, date or length of time: as it is typed, and as a cell of a table.

use rentgate::domain::{
    arithmetic,
    calendar::{Moment, read_date},
    number::{format_for_typing, read_plain, read_typed},
};

use super::{register, usage};

pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for number in [read_plain(&text), read_typed(&text)].into_iter().flatten() {
        assert_eq!(read_plain(&number.to_string()), Ok(number), "a number is read as it is stored");
        assert_eq!(read_typed(&format_for_typing(number)), Ok(number), "a number is read as it is shown");
    }
    if let Ok(result) = arithmetic::evaluate(&text) {
        let again = arithmetic::evaluate(&format!("({text})*1"));
        assert!(again.is_err() || again == Ok(result), "brackets and a factor of one change no sum");
    }
    if let Ok(moment) = text.parse::<Moment>() {
        assert_eq!(moment.to_string().parse(), Ok(moment));
    }

    let cell = format!("\"{}\"", text.replace('"', "\"\""));
    let table = format!("Title,Start,Amount\nServing,{cell},{cell}\n");
    if let Some(entry) = register::read(table.as_bytes()).and_then(|mut register| register.rows.pop()) {
        let row = &entry.draft.rows[0];
        if let (Ok(typed), Some(read)) = (read_date(&text), row.hours.window_start) {
            assert_eq!(read, typed, "a date means the same in a table as in a form");
        }
        if let (Ok(typed), Some(read)) = (read_typed(&text), row.quotes.first().and_then(|quote| quote.amount)) {
            assert_eq!(read.round_sf(15), typed.round_sf(15), "a number means the same in a table as in a form");
        }
    }
    usage::read(format!("start,duration (h),gpus\n2027-01-15,{cell},1\n{cell},1,1\n2027-01-15,1,{cell}\n").as_bytes());
}
