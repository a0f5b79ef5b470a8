//! Properties of the parsers of quantities and cron schedules, on odd text too.

use crate::kube::Quantity;
use crate::kube::schedule::{BadSchedule, check};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::property::seeded(256))]

    #[test]
    fn a_sign_only_negates(text in "[0-9]{0,45}\\.?[0-9]{0,45}([KMEe]i?|[nmé ]|e-?[0-9]{1,11})?") {
        if let Some(amount) = Quantity::parse(&text) {
            assert_eq!(Quantity::parse(&format!("-{text}")).unwrap().plus(amount), Quantity::whole(0));
        }
    }

    #[test]
    fn units_scale(number in 0..1i64 << 40) {
        assert_eq!(Quantity::parse(&format!("{number}Ki")), Some(Quantity::whole(number << 10)));
        assert_eq!(Quantity::parse(&format!("{number}000m")), Some(Quantity::whole(number)));
    }

    #[test]
    fn spacing_changes_nothing(text in "([-*?/,0-9é]{1,4} |mon ){3,6}") {
        assert_eq!(check(&text), check(&text.replace(' ', " \t")));
    }

    #[test]
    fn a_word_is_never_read_as_fields(text in "@(every )?[-+0-9.hmsµé ]{0,12}") {
        assert!(matches!(check(&text), Ok(()) | Err(BadSchedule::Word | BadSchedule::Duration)));
    }

    #[test]
    fn a_range_must_rise_within_its_unit(first in 0..30, last in 0..30) {
        let schedule = format!("0 {first}-{last}/2 * * *");
        assert_eq!(check(&schedule).is_ok(), first <= last && last < 24);
    }
}
