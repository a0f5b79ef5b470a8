//! A key of a chart's values that the chart has no use for.

use crate::fleet::UnusedValue;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let units = subject.units().filter(|reached| reached.head.is_some());
    let drafts = units.flat_map(|reached| {
        reached.plan.unit.render.attribution.unused.iter().map(move |value| draft(reached, value))
    });
    drafts.collect()
}

fn draft<'a>(reached: Reached<'a>, value: &UnusedValue) -> Draft<'a> {
    let (path, title) = (value.path.join("."), reached.unit.title());
    let message = match value.was_used {
        true => format!(
            "The new chart of {title} no longer reads `{path}`, so its default counts instead."
        ),
        false => format!("The chart of {title} does not read `{path}`, so it has no effect."),
    };
    let help = match &value.near {
        Some(near) => format!("Did you mean `{near}`?"),
        None => {
            "Look in the chart's values.yaml for the key that it reads, or remove this one.".into()
        }
    };
    let draft = reached.draft(message).at(value.origin, "not read").help(help).detail(path);
    Draft { object: reached.unit.id().cloned(), ..draft }
}
