//! Text as Go's standard library reads it, since every program that kcheck stands in for is Go.

mod pattern;
pub mod regex;

pub use pattern::NamePattern;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose::PAD};
use jiff::SignedDuration;

/// Needs padding, skips line breaks and ignores spare bits.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    const GO: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
    GO.decode(text.replace(['\r', '\n'], "")).ok()
}

/// A duration such as `1h30m` or `-1.5s`.
pub fn duration(text: &str) -> Option<SignedDuration> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(SignedDuration::ZERO);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut nanoseconds = 0.0;
    loop {
        let (amount, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let scale = match unit {
            "ns" => 1.0,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1e3,
            "ms" => 1e6,
            "s" => 1e9,
            "m" => 60e9,
            "h" => 3600e9,
            _ => return None,
        };
        nanoseconds += amount.parse::<f64>().ok()? * scale;
        rest = after;
        if rest.is_empty() {
            let sign = if text.starts_with('-') { -1 } else { 1 };
            let fits = nanoseconds <= i64::MAX as f64;
            return fits.then(|| SignedDuration::from_nanos(sign * nanoseconds.round() as i64));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_add_their_parts() {
        assert_eq!(duration("-1h0.5m"), Some(SignedDuration::from_secs(-3630)));
        assert_eq!([duration(""), duration("1d"), duration("5")], [None; 3]);
    }
}
