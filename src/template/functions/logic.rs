//! Functions that choose among values, look inside them or compare them.

use std::cmp::Ordering;

use super::{Answer, Call};
use crate::template::Fault;
use crate::template::value::{boolean, lookup, nil, string, truth};
use crate::yaml::{Node, Value};

/// The functions whose result may be known although part of an argument is not.
pub(super) fn choose(call: &mut Call) -> Answer {
    let width = |value: &Node| value.own_weight() + value.entries().len() / 16;
    call.budget.spend(call.arguments.iter().map(width).sum())?;
    Ok(match (call.name, call.arguments) {
        ("and" | "or", [.., last]) => Some(last.clone()),
        ("not" | "empty", [value]) => truth(value).map(|truth| boolean(!truth)),
        ("default", [fallback]) => Some(fallback.clone()),
        ("default", [fallback, value, ..]) => {
            truth(value).map(|truth| if truth { value } else { fallback }.clone())
        }
        ("ternary", [yes, no, condition]) => {
            truth(condition).map(|truth| if truth { yes } else { no }.clone())
        }
        ("coalesce", values) => match values.iter().find(|value| truth(value) != Some(false)) {
            Some(value) => truth(value).map(|_| value.clone()),
            None => Some(nil()),
        },
        ("index", [whole, keys @ ..]) => {
            let mut value = whole.clone();
            for key in keys {
                let Some(inner) = index(call, &value, key)? else { return Ok(None) };
                value = inner;
            }
            Some(value)
        }
        ("get", [map, key]) if !key.is_unknown() => {
            Some(lookup(map, call.string(key)?).unwrap_or_else(|| string("")))
        }
        ("hasKey", [map, key]) if !key.is_unknown() => {
            let key = call.string(key)?;
            let is_listed = map.get(key).is_some();
            (is_listed || lookup(map, key).is_none()).then(|| boolean(is_listed))
        }
        ("dig", [keys @ .., fallback, map]) if !keys.iter().any(Node::is_unknown) => {
            let found = keys.iter().try_fold(map.clone(), |map, key| lookup(&map, key.written()));
            Some(found.unwrap_or_else(|| fallback.clone()))
        }
        _ => None,
    })
}

fn index(call: &mut Call, whole: &Node, key: &Node) -> Answer {
    call.budget.spend(whole.entries().len() / 16)?;
    match &whole.value {
        _ if key.is_unknown() => Ok(None),
        Value::List(items) => {
            let item = usize::try_from(call.integer(key)?).ok().and_then(|at| items.get(at));
            let (wanted, given) = ("an index within the list", "one outside it");
            let outside = || Fault::WrongArgument { function: "index".into(), wanted, given };
            item.cloned().map(Some).ok_or_else(outside)
        }
        Value::Scalar(_) if whole.is_null() => Err(call.wrong("a list or a map", whole)),
        Value::Scalar(_) => Ok(lookup(whole, key.written())),
        Value::Map(_) => Ok(Some(lookup(whole, key.written()).unwrap_or_else(nil))),
    }
}

pub(super) fn compare(call: &mut Call) -> Answer {
    let test: fn(Ordering) -> bool = match call.name {
        "eq" => Ordering::is_eq,
        "ne" => Ordering::is_ne,
        "lt" => Ordering::is_lt,
        "le" => Ordering::is_le,
        "gt" => Ordering::is_gt,
        "ge" => Ordering::is_ge,
        "fail" => return Err(Fault::Failed),
        _ => return Ok(None),
    };
    let [left, others @ ..] = call.arguments else { return Err(call.miscounted()) };
    if others.is_empty() {
        return Err(call.miscounted());
    }
    for right in others {
        let order = match (left.as_f64(), right.as_f64(), left.as_scalar(), right.as_scalar()) {
            (Some(left), Some(right), ..) => left.total_cmp(&right),
            _ if left.is_null() || right.is_null() => right.is_null().cmp(&left.is_null()),
            (.., Some(a), Some(b)) if a.tag == b.tag => a.text.cmp(&b.text),
            (.., Some(_), Some(_)) => return Err(call.wrong(left.described(), right)),
            _ => return Ok(None),
        };
        if test(order) {
            return Ok(Some(boolean(true)));
        }
    }
    Ok(Some(boolean(false)))
}
