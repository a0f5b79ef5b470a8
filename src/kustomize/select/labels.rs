//! Kubernetes's label selectors, which kustomize also uses for annotations.

use crate::kustomize::config::Setting;
use crate::kustomize::error::{Result, fail};
use crate::yaml::Node;

pub struct Requirements<'a>(Vec<(&'a str, LabelTest<'a>)>);

enum LabelTest<'a> {
    Exists(bool),
    In(Vec<&'a str>),
    NotIn(Vec<&'a str>),
    Compares(std::cmp::Ordering, i64),
}

impl<'a> Requirements<'a> {
    pub fn parse(selector: &'a Setting) -> Result<Self> {
        if selector.trim().is_empty() {
            return Ok(Self(Vec::new()));
        }
        let mut in_set = false;
        let separates = |c| {
            in_set = (in_set || c == '(') && c != ')';
            c == ',' && !in_set
        };
        match selector.split(separates).map(|part| requirement(part.trim())).collect() {
            Some(requirements) => Ok(Self(requirements)),
            None => fail(selector.origin, format!("`{selector}` is not a valid selector")),
        }
    }

    pub fn are_met(&self, map: Option<&Node>) -> bool {
        self.0.iter().all(|(key, test)| {
            let value = map.and_then(|map| map.get(key)).map(Node::written);
            match test {
                LabelTest::Exists(wanted) => value.is_some() == *wanted,
                LabelTest::In(values) => value.is_some_and(|value| values.contains(&value)),
                LabelTest::NotIn(values) => !value.is_some_and(|value| values.contains(&value)),
                LabelTest::Compares(order, bound) => value
                    .and_then(|value| value.parse::<i64>().ok())
                    .is_some_and(|n| n.cmp(bound) == *order),
            }
        })
    }
}

fn requirement(text: &str) -> Option<(&str, LabelTest<'_>)> {
    if let Some(key) = text.strip_prefix('!').map(str::trim_start) {
        return is_key(key).then_some((key, LabelTest::Exists(false)));
    }
    let (key, rest) = text.split_at(
        text.find(|c: char| c.is_whitespace() || "=!<>(".contains(c)).unwrap_or(text.len()),
    );
    let rest = rest.trim_start();
    let operators = ["==", "=", "!=", ">", "<", "notin", "in", ""];
    let operator = operators.into_iter().find(|operator| rest.starts_with(operator))?;
    let operand = rest[operator.len()..].trim_start();
    let set = || {
        operand
            .strip_prefix('(')?
            .strip_suffix(')')?
            .split(',')
            .map(|item| value(item.trim()))
            .collect::<Option<_>>()
    };
    let test = match operator {
        "=" | "==" => LabelTest::In(vec![value(operand)?]),
        "!=" => LabelTest::NotIn(vec![value(operand)?]),
        "in" => LabelTest::In(set()?),
        "notin" => LabelTest::NotIn(set()?),
        ">" => LabelTest::Compares(std::cmp::Ordering::Greater, value(operand)?.parse().ok()?),
        "<" => LabelTest::Compares(std::cmp::Ordering::Less, value(operand)?.parse().ok()?),
        _ if operand.is_empty() => LabelTest::Exists(true),
        _ => return None,
    };
    is_key(key).then_some((key, test))
}

fn value(text: &str) -> Option<&str> {
    (text.is_empty() || is_name(text)).then_some(text)
}

fn is_name(text: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_edge)
        && text.ends_with(is_edge)
        && text.chars().all(|c| is_edge(c) || "-_.".contains(c))
}

fn is_key(text: &str) -> bool {
    let is_label = |label: &str| {
        let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        label.starts_with(is_edge)
            && label.ends_with(is_edge)
            && label.chars().all(|c| is_edge(c) || c == '-')
    };
    match text.split_once('/') {
        Some((prefix, name)) => {
            prefix.len() <= 253 && prefix.split('.').all(is_label) && is_name(name)
        }
        None => is_name(text),
    }
}
