//! The string formats that the server checks in custom resources. Where its test is an intricate
//! one, as for e-mail addresses, the one here is laxer.

use std::net::IpAddr;

use jiff::civil::{Date, DateTime, Time};

use crate::go::{self, decode_base64};
use crate::kube::checks::toolkit::Format;
use crate::kube::checks::toolkit::formats::{
    CIDR, DNS_1035_LABEL, DNS_LABEL, DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME, parse_ip,
};
use crate::kube::url::Url;

/// In nanoseconds.
pub const SECOND: i128 = 1_000_000_000;

/// The meaning of a schema's `format`. The server ignores one that it does not know.
pub fn of_schema(name: &str) -> Option<Format> {
    Some(match name {
        "date-time" | "datetime" => {
            Format::new("a timestamp such as `2030-01-31T12:00:00Z`", |t| timestamp(t).is_some())
        }
        "date" => Format::new("a date such as `2030-01-31`", |text| date(text).is_some()),
        "duration" => Format::new("a duration such as `90s` or `1h30m`", is_duration),
        "byte" => Format::new("base64", |text| !text.is_empty() && decode_base64(text).is_some()),
        "uri" => Format::new("an absolute URL or path", |text| Url::parse(text).is_some()),
        "email" => Format::new("an e-mail address", |text| {
            text.rsplit_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty())
        }),
        "hostname" => Format::new("a host name", is_hostname).up_to(255),
        "ipv4" => Format::new("an IPv4 address", |t| t.contains('.') && parse_ip(t).is_some()),
        "ipv6" => {
            Format::new("an IPv6 address", |t| t.contains(':') && t.parse::<IpAddr>().is_ok())
        }
        "cidr" => CIDR,
        "mac" => {
            Format::new("a MAC address", |t| matches!(hex_digits(t, ":-."), Some(12 | 16 | 40)))
        }
        "uuid" | "uuid3" | "uuid4" | "uuid5" => {
            Format::new("a UUID", |text| hex_digits(text, "-") == Some(32))
        }
        "bsonobjectid" => Format::new("24 hexadecimal digits", |t| hex_digits(t, "") == Some(24)),
        "hexcolor" => Format::new("a colour such as `#ff8800`", |text| {
            matches!(hex_digits(text, "#"), Some(3 | 6))
        }),
        _ => return None,
    })
}

/// A format of CEL's `format` library.
pub fn named(name: &str) -> Option<Format> {
    match name {
        "dns1123Label" => Some(DNS_LABEL),
        "dns1123Subdomain" => Some(DNS_SUBDOMAIN),
        "dns1035Label" => Some(DNS_1035_LABEL),
        "qualifiedName" => Some(QUALIFIED_NAME),
        "labelValue" => Some(LABEL_VALUE),
        _ => of_schema(name),
    }
}

/// The nanoseconds in a duration as Go writes it.
pub fn go_duration(text: &str) -> Option<i128> {
    go::duration(text).map(|duration| duration.as_nanos())
}

/// The schema's format also takes days, weeks and spelt-out units, anywhere in the text.
fn is_duration(text: &str) -> bool {
    const SHORT: [&str; 11] = ["ns", "us", "µs", "ms", "s", "m", "h", "hr", "d", "w", "wk"];
    const LONG: [&str; 8] = ["nano", "micro", "milli", "sec", "min", "hour", "day", "week"];
    let starts_with_unit = |after_digit: &str| {
        let mut words = after_digit.trim_start().split(|c: char| !c.is_alphabetic());
        let unit = words.next().unwrap_or_default().to_lowercase();
        SHORT.contains(&unit.as_str()) || LONG.iter().any(|long| unit.starts_with(long))
    };
    go_duration(text).is_some()
        || text.split(|c: char| c.is_ascii_digit()).skip(1).any(starts_with_unit)
}

/// The nanoseconds since 1970 of an RFC 3339 timestamp.
pub fn timestamp(text: &str) -> Option<i128> {
    let (day, time) = text.split_once(['T', 't'])?;
    let (time, zone) = time.split_at(time.find(['Z', 'z', '+', '-'])?);
    let (clock, fraction) = time.split_once('.').unwrap_or((time, "0"));
    let [hour, minute, second] = numbers(clock, ':', [2, 2, 2])?.map(|number| number as i8);
    let ahead = match zone.split_at(1) {
        ("Z" | "z", "") => 0,
        (sign @ ("+" | "-"), offset) => {
            let [hours, minutes] = numbers(offset, ':', [2, 2])?;
            (hours * 60 + minutes) * if sign == "-" { -60 } else { 60 }
        }
        _ => return None,
    };
    let [nanoseconds] = numbers(&format!("{fraction:0<9.9}"), '.', [9])?;
    let local = date(day)?.to_datetime(Time::new(hour, minute, second, nanoseconds).ok()?);
    let since = local.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
    Some(since.as_nanos() - i128::from(ahead) * SECOND)
}

fn date(text: &str) -> Option<Date> {
    let [year, month, day] = numbers(text, '-', [4, 2, 2])?;
    Date::new(year as i16, month as i8, day as i8).ok()
}

/// Numbers of exactly these widths.
fn numbers<const N: usize>(text: &str, between: char, widths: [usize; N]) -> Option<[i32; N]> {
    let fits = text.split(between).map(str::len).eq(widths)
        && text.chars().all(|c| c == between || c.is_ascii_digit());
    let parsed = fits.then(|| text.split(between).filter_map(|part| part.parse().ok()))?;
    parsed.collect::<Vec<_>>().try_into().ok()
}

fn is_hostname(text: &str) -> bool {
    text.split('.').all(|label| {
        (1..=63).contains(&label.len())
            && !label.starts_with('-')
            && !label.contains(|c| " \t\n_/:*@,;!?#%&()[]{}'\"\\".contains(c))
    })
}

/// How many hexadecimal digits the text has, if all else in it is one of `separators`.
fn hex_digits(text: &str, separators: &str) -> Option<usize> {
    let mut digits = text.chars().filter(|c| !separators.contains(*c));
    digits.try_fold(0, |count, c| c.is_ascii_hexdigit().then_some(count + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_count_from_1970() {
        assert_eq!(timestamp("1970-01-01T01:00:00.5+01:00"), Some(SECOND / 2));
        assert_eq!(timestamp("2024-03-01T00:00:00Z"), Some(1_709_251_200 * SECOND));
        assert_eq!(timestamp("2023-02-29T00:00:00Z"), None);
    }
}
