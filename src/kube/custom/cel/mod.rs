//! The CEL rules of a CRD: `x-kubernetes-validations`.
//!
//! The `cel` crate (0.15) can neither bound the cost of an evaluation nor carry an unknown value,
//! and in a debug build its parser overflows a thread's stack on 20 nested parentheses, inside its
//! own depth limit. Whatever is not implemented here is reported as not checked.

mod compile;
mod evaluate;
mod library;
mod shape;
mod syntax;
mod tokens;
mod typing;
mod value;

use std::sync::OnceLock;

pub use compile::{Context, Estimate, Purpose, Yield};
pub use shape::REQUEST_BYTES;

use super::budget::Budget;
use super::flaws::{Flaw, Flaws};
use super::schema::Schema;
use crate::kube::checks::toolkit::{Format, same};
use crate::text::Text;
use crate::yaml::Node;
use evaluate::Bindings;
use syntax::{Expr, Unreadable};
use value::{Outcome, Stop, Value};

/// What a broken rule says.
pub const MESSAGE: Format = Format::new("one line of text", |text| {
    !text.trim().is_empty() && !text.trim().contains(['\n', '\r'])
});

#[derive(Debug)]
pub struct Rule {
    source: Text,
    message: Text,
    message_expression: Text,
    /// The field to blame, below the one that has the rule.
    field_path: Vec<Text>,
    optional_old_self: bool,
    program: OnceLock<Result<Program, Unreadable>>,
}

#[derive(Debug)]
struct Program {
    expr: Expr,
    /// It compares with `oldSelf`.
    is_transition: bool,
}

impl Rule {
    pub fn read(node: &Node) -> Option<Self> {
        Some(Self {
            source: node.get("rule").filter(|rule| !rule.is_unknown())?.text()?.clone(),
            message: node.text_at(&["message"]).into(),
            message_expression: node.text_at(&["messageExpression"]).into(),
            field_path: field_path(node.text_at(&["fieldPath"])).unwrap_or_default(),
            optional_old_self: node.get("optionalOldSelf").and_then(Node::as_bool) == Some(true),
            program: OnceLock::new(),
        })
    }

    #[cfg(test)]
    pub fn is_readable(&self) -> bool {
        self.program().is_ok()
    }

    fn program(&self) -> Result<&Program, &Unreadable> {
        let compile = |expr: Expr| Program { is_transition: expr.mentions("oldSelf"), expr };
        self.program.get_or_init(|| syntax::parse(&self.source).map(compile)).as_ref()
    }

    /// What is wrong, if the value breaks the rule.
    fn objection(
        &self,
        program: &Program,
        (node, old): (&Node, Option<&Node>),
        schema: &Schema,
        budget: &Budget,
    ) -> Result<Option<String>, Stop> {
        let old = old.filter(|old| program.is_transition && !old.is_null());
        let old_self = match old.map(|old| Value::of(old, schema, budget)).transpose()? {
            old if self.optional_old_self => Value::optional(old),
            None if program.is_transition => return Ok(None),
            old => old.unwrap_or(Value::Null),
        };
        let outer = Bindings { name: "oldSelf", value: old_self, outer: None, budget };
        let scope = outer.with("self", Value::of(node, schema, budget)?);
        if scope.truth(&program.expr)? {
            return Ok(None);
        }
        // A computed message may quote values.
        let is_secret = [Some(node), old].iter().flatten().any(|n| n.any_scalar(&|s| s.secret));
        let computed = syntax::parse(&self.message_expression).ok().filter(|_| !is_secret);
        let computed: Option<Outcome> = computed.map(|expr| scope.evaluate(&expr));
        Ok(Some(self.breach(computed)))
    }

    /// The problem with a value that breaks it.
    fn breach(&self, computed: Option<Outcome>) -> String {
        let message = match (computed, self.message.trim()) {
            (Some(Ok(Value::String(message))), _) if !message.trim().is_empty() => {
                one_line(&message)
            }
            (_, "") => format!("`{}`", one_line(&self.source)),
            (_, message) => one_line(message),
        };
        format!("breaks a rule of its CRD: {}", message.trim_end_matches('.'))
    }

    /// Whether it only holds a scalar constant, and the known text of that has changed.
    fn forbids(&self, node: &Node, old: Option<&Node>) -> bool {
        let source: String = self.source.split_whitespace().collect();
        matches!(source.as_str(), "self==oldSelf" | "oldSelf==self")
            && node.as_scalar().is_some()
            && old.is_some_and(|old| !same(Some(node), Some(old)))
    }
}

/// Runs on a partly unknown value the one kind of rule that its known text can break.
pub fn enforce_constancy<'a>(
    node: &'a Node,
    old: Option<&Node>,
    schema: &Schema,
    flaws: &mut Flaws<'a, '_>,
) {
    if let Some(rule) = schema.rules.iter().find(|rule| rule.forbids(node, old))
        && flaws.drift.product().is_none()
    {
        flaws.add(Flaw { firm: true, ..Flaw::invalid(node, rule.breach(None)) });
    }
}

/// Runs the rules of one schema on a value that is not null.
pub fn enforce<'a>(
    node: &'a Node,
    old: Option<&Node>,
    schema: &'a Schema,
    flaws: &mut Flaws<'a, '_>,
) {
    for rule in &schema.rules {
        let cannot = |why: &str| format!("the rule `{}` of its CRD: {why}", one_line(&rule.source));
        let program = match rule.program() {
            Ok(program) => program,
            Err(unreadable) => {
                flaws.give_up(|| cannot(unreadable.why()));
                continue;
            }
        };
        let objection = rule.objection(program, (node, old), schema, flaws.budget);
        // Ratcheting forgives a rule that is broken, but not one that cannot run.
        let firm = program.is_transition || objection.is_err();
        let problem = match objection {
            Ok(Some(problem)) => problem,
            Err(Stop::Error(what)) => format!("fails {}", cannot(&what)),
            Ok(None) => continue,
            Err(Stop::Unknown) if rule.forbids(node, old) => rule.breach(None),
            Err(Stop::Unknown) => {
                flaws.doubts += 1;
                continue;
            }
            Err(Stop::Beyond(why)) => {
                flaws.give_up(|| cannot(&why));
                continue;
            }
            Err(Stop::Exhausted) => return flaws.give_up(|| cannot("it takes too many steps")),
        };
        if let Some(product) = flaws.drift.product() {
            return flaws.give_up(|| {
                cannot(&format!("the cluster's release of {product} may not have it"))
            });
        }
        let flaw = Flaw::invalid(node, problem);
        flaws.add(Flaw { below: &rule.field_path, firm, ..flaw });
    }
}

/// Why an expression is certainly not CEL.
pub fn syntax_error(source: &str) -> Option<String> {
    // Some environments let a field's name be written in backticks.
    match syntax::parse(source) {
        Err(Unreadable::Syntax(why)) if !source.contains(".`") => Some(why),
        _ => None,
    }
}

/// The keys in a path such as `.a['b.c']`.
pub fn field_path(mut text: &str) -> Option<Vec<Text>> {
    let mut keys = Vec::new();
    while !text.is_empty() {
        let key;
        (key, text) = match text.strip_prefix('.') {
            Some(rest) => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
            None => text.strip_prefix("['")?.split_once("']")?,
        };
        keys.push(key.into());
    }
    Some(keys)
}

fn one_line(text: &str) -> String {
    const LONGEST: usize = 200;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() <= LONGEST {
        line
    } else {
        format!("{}…", &line[..line.floor_char_boundary(LONGEST)])
    }
}
