//! CronJob.

use super::{job_spec, schedule};
use crate::kube::FaultKind;
use crate::kube::checks::pod;
use crate::kube::checks::toolkit::formats::DNS_SUBDOMAIN;
use crate::kube::checks::toolkit::{Field, Fill, Kind};
use crate::text::nearest;
use crate::yaml::Node;

/// The controller adds 11 characters to make the name of each Job.
pub const KIND: Kind =
    Kind::new("CronJob").named(DNS_SUBDOMAIN.up_to(52)).stored(stored).check(check);

/// The zones that are built into the server, one on each line.
const TIME_ZONES: &str = include_str!("time_zones.txt");

fn stored(cron_job: &mut Node) {
    let job = cron_job.ensure("spec").ensure("jobTemplate");
    job.ensure("spec").with("template", pod::defaults::template);
}

fn check(cron_job: Field) {
    let spec = cron_job.get("spec");
    check_schedule(spec.get("schedule").required());
    time_zone(spec.get("timeZone"));
    spec.get("concurrencyPolicy").one_of(&["Allow", "Forbid", "Replace"]);
    spec.not_below_zero(&[
        "startingDeadlineSeconds",
        "successfulJobsHistoryLimit",
        "failedJobsHistoryLimit",
    ]);

    let job = spec.at(&["jobTemplate", "spec"]);
    job_spec::check(job);
    job.get("selector").forbidden("in a CronJob");
    if job.get("manualSelector").is_true() {
        job.get("manualSelector").fail("cannot be true in a CronJob");
    }
}

fn check_schedule(field: Field) {
    let Some(text) = field.str() else { return };
    if text.contains("TZ") {
        field.fail_with("cannot name a time zone", "Move the zone to `spec.timeZone`.");
    } else if let Err(cause) = schedule::check(text) {
        if field.is_secret() {
            field.fail("is not a cron schedule");
        } else {
            field.fail(format_args!("is not a cron schedule: {cause}"));
        }
    }
}

fn time_zone(field: Field) {
    let Some(name) = field.str() else { return };
    // A server may also have these folders of its system's database.
    let zone = name.strip_prefix("posix/").or(name.strip_prefix("right/")).unwrap_or(name);
    if !TIME_ZONES.lines().any(|known| known == zone) {
        let problem = format!("must be a time zone such as `Europe/Paris`, not {}", field.shown());
        // An abbreviation that is one letter off is another zone altogether.
        let is_close = |meant: &&str| meant.contains('/') || meant.eq_ignore_ascii_case(zone);
        let meant =
            nearest(zone, TIME_ZONES.lines()).filter(is_close).filter(|_| !field.is_secret());
        field.report(FaultKind::Invalid, problem, meant.map(|zone| format!("Write `{zone}`.")));
    }
}
