//! The cron schedules that Kubernetes reads: five fields, or a word such as `@daily`.

use std::ops::RangeInclusive;

use crate::go;
use crate::text::count;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadSchedule {
    #[error("it has {}, not the 5 of minute, hour, day, month and weekday", count(*.0, "field"))]
    Fields(usize),
    #[error("after `@` comes hourly, daily, midnight, weekly, monthly, yearly, annually or every")]
    Word,
    #[error("after `@every` comes a duration such as `1h30m`")]
    Duration,
    #[error("the {unit} must be a number from {} to {}", range.start(), range.end())]
    Value { unit: &'static str, range: RangeInclusive<u64> },
    #[error("the weekday must be from 0 to 6, so Sunday is 0 and not 7")]
    Sunday,
    #[error("the {0} has a range that runs backwards")]
    Backwards(&'static str),
    #[error("the {0} has a step that is not a number above 0")]
    Step(&'static str),
}

struct Unit {
    name: &'static str,
    range: RangeInclusive<u64>,
    /// Words for the values, from the first on.
    words: &'static [&'static str],
}

const MONTHS: &[&str] =
    &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const UNITS: [Unit; 5] = [
    Unit { name: "minute", range: 0..=59, words: &[] },
    Unit { name: "hour", range: 0..=23, words: &[] },
    Unit { name: "day", range: 1..=31, words: &[] },
    Unit { name: "month", range: 1..=12, words: MONTHS },
    Unit { name: "weekday", range: 0..=6, words: WEEKDAYS },
];

pub fn check(schedule: &str) -> Result<(), BadSchedule> {
    if let Some(word) = schedule.strip_prefix('@') {
        return match (word, word.strip_prefix("every ")) {
            ("hourly" | "daily" | "midnight" | "weekly" | "monthly" | "yearly" | "annually", _) => {
                Ok(())
            }
            (_, Some(duration)) => go::duration(duration).map(drop).ok_or(BadSchedule::Duration),
            (_, None) => Err(BadSchedule::Word),
        };
    }
    let fields = schedule.split_whitespace();
    match fields.clone().count() {
        5 => fields.zip(&UNITS).try_for_each(|(field, unit)| {
            field.split(',').filter(|part| !part.is_empty()).try_for_each(|part| unit.check(part))
        }),
        other => Err(BadSchedule::Fields(other)),
    }
}

impl Unit {
    /// A value, a range or `*`, perhaps with a step.
    fn check(&self, part: &str) -> Result<(), BadSchedule> {
        let (span, step) = part.split_once('/').unwrap_or((part, "1"));
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        if !matches!(first, "*" | "?") && self.value(first)? > self.value(last)? {
            return Err(BadSchedule::Backwards(self.name));
        }
        match step.parse::<i64>() {
            Ok(1..) => Ok(()),
            _ => Err(BadSchedule::Step(self.name)),
        }
    }

    fn value(&self, text: &str) -> Result<u64, BadSchedule> {
        if self.words == WEEKDAYS && text == "7" {
            return Err(BadSchedule::Sunday);
        }
        let mut named = self.words.iter().zip(self.range.clone());
        let word = named.find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, value)| value);
        word.or(text.parse().ok().filter(|value| self.range.contains(value)))
            .ok_or(BadSchedule::Value { unit: self.name, range: self.range.clone() })
    }
}
