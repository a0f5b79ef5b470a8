//! The dates and times that kustomize's parsers recognise in plain scalars.

use std::ops::RangeInclusive;

use jiff::civil::Date;

/// The RFC 3339 form of a date, of a date and time with a space between them and no zone, or of
/// one with a `T` and a zone. `None` for any other text.
pub fn rfc3339(text: &str) -> Option<String> {
    let mut rest = Cursor(text);
    let year = rest.number(4..=4, 0..=9999)?;
    let month = rest.after('-')?.number(1..=2, 1..=12)?;
    let day = rest.after('-')?.number(1..=2, 1..=31)?;
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    let has_zone = rest.0.starts_with(['T', 't']);
    rest.0 = match rest.0.as_bytes().first() {
        None => return Some(format!("{date}T00:00:00Z")),
        Some(b'T' | b't') => &rest.0[1..],
        Some(b' ') => rest.0.trim_start_matches(' '),
        Some(_) => return None,
    };
    let hour = rest.number(1..=2, 0..=23)?;
    let minute = rest.after(':')?.number(1..=2, 0..=59)?;
    let second = rest.after(':')?.number(1..=2, 0..=59)?;
    let fraction = rest.fraction()?;
    let zone = if has_zone { rest.zone()? } else { rest.0.is_empty().then_some("Z")? };
    let point = if fraction.is_empty() { "" } else { "." };
    Some(format!("{date}T{hour:02}:{minute:02}:{second:02}{point}{fraction}{zone}"))
}

struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn after(&mut self, mark: char) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(mark)?;
        Some(self)
    }

    fn digits(&mut self) -> &'a str {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        digits
    }

    fn number(&mut self, width: RangeInclusive<usize>, range: RangeInclusive<u32>) -> Option<u32> {
        let digits = self.digits();
        digits.parse().ok().filter(|value| width.contains(&digits.len()) && range.contains(value))
    }

    /// The significant digits of the second's fraction, down to nanoseconds.
    fn fraction(&mut self) -> Option<&'a str> {
        let Some(rest) = self.0.strip_prefix(['.', ',']) else { return Some("") };
        self.0 = rest;
        let digits = self.digits();
        (!digits.is_empty()).then(|| digits[..digits.len().min(9)].trim_end_matches('0'))
    }

    fn zone(&mut self) -> Option<&'a str> {
        let zone = self.0;
        if matches!(zone, "Z" | "+00:00" | "-00:00") {
            return Some("Z");
        }
        self.0 = zone.strip_prefix(['+', '-'])?;
        self.number(2..=2, 0..=23)?;
        self.after(':')?.number(2..=2, 0..=59)?;
        self.0.is_empty().then_some(zone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_dates_and_times() {
        assert_eq!(rfc3339("2024-1-2").unwrap(), "2024-01-02T00:00:00Z");
        assert_eq!(rfc3339("2024-02-29 1:2:3.50").unwrap(), "2024-02-29T01:02:03.5Z");
        assert_eq!(rfc3339("2024-01-02t03:04:05-05:00").unwrap(), "2024-01-02T03:04:05-05:00");
        assert_eq!(rfc3339("2024-01-02T03:04:05"), None);
        assert_eq!(rfc3339("2023-02-29"), None);
    }
}
