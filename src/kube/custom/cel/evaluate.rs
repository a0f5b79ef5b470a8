//! Runs an expression, paying for each step.

use super::library;
use super::syntax::{Access, Expr, Loop, LoopKind};
use super::value::{Order, Outcome, Stop, Value};
use crate::kube::custom::budget::Budget;

/// The variables in scope, innermost first.
pub struct Bindings<'s, 'a> {
    pub name: &'s str,
    pub value: Value<'a>,
    pub outer: Option<&'s Bindings<'s, 'a>>,
    pub budget: &'s Budget,
}

pub const TYPE_NAMES: [&str; 10] =
    ["bool", "int", "uint", "double", "string", "bytes", "list", "map", "null_type", "type"];

impl<'s, 'a> Bindings<'s, 'a> {
    pub fn with(&'s self, name: &'s str, value: Value<'a>) -> Self {
        Self { name, value, outer: Some(self), budget: self.budget }
    }

    pub fn evaluate(&self, expr: &Expr) -> Outcome<'a> {
        self.budget.spend(1)?;
        match expr {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Name(name) => self.variable(name),
            Expr::Field(of, name, access) => {
                let missing = || Stop::Error(format!("it reads `{name}`, which is not set"));
                self.select(self.evaluate(of)?, &Value::String(name.clone()), *access, missing)
            }
            Expr::Index(pair, access) => {
                let missing = || Stop::error("it reads an item or key that is not there");
                self.select(self.evaluate(&pair[0])?, &self.evaluate(&pair[1])?, *access, missing)
            }
            Expr::List(items) => Ok(Value::list(self.each(items)?)),
            Expr::Map(pairs) => {
                let pair = |[k, v]: &[Expr; 2]| Ok((self.evaluate(k)?, self.evaluate(v)?));
                pairs.iter().map(pair).collect::<Result<_, _>>().map(Value::Map)
            }
            Expr::Unary(sign, of) => library::unary(sign, &self.evaluate(of)?),
            Expr::Binary(symbol @ ("&&" | "||"), pair) => {
                until(*symbol == "||", pair.iter().map(|side| self.truth(side)))
            }
            Expr::Binary(symbol, pair) => {
                let (left, right) = (self.evaluate(&pair[0])?, self.evaluate(&pair[1])?);
                library::binary(symbol, &left, &right, self.budget)
            }
            Expr::Choice(parts) => {
                self.evaluate(&parts[if self.truth(&parts[0])? { 1 } else { 2 }])
            }
            Expr::Call(name, arguments) => self.call(name, arguments),
            Expr::Loop(looped) => self.run(looped),
        }
    }

    pub fn truth(&self, expr: &Expr) -> Result<bool, Stop> {
        match self.evaluate(expr)? {
            Value::Bool(truth) => Ok(truth),
            _ => Err(Stop::Beyond("it does not yield true or false".into())),
        }
    }

    fn each(&self, exprs: &[Expr]) -> Result<Vec<Value<'a>>, Stop> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    fn variable(&self, name: &str) -> Outcome<'a> {
        let mut scopes = std::iter::successors(Some(self), |scope| scope.outer);
        let bound = scopes.find(|scope| scope.name == name).map(|scope| scope.value.clone());
        bound
            .or_else(|| TYPE_NAMES.into_iter().find(|known| *known == name).map(Value::Type))
            .ok_or_else(|| Stop::unsupported(name))
    }

    fn select(
        &self,
        of: Value<'a>,
        key: &Value<'a>,
        access: Access,
        missing: impl Fn() -> Stop,
    ) -> Outcome<'a> {
        // After one `.?`, the rest of a chain is optional too.
        let onward = if access == Access::Test { access } else { Access::Optional };
        let found = match (&of, key, access) {
            (Value::Optional(Some(inner)), ..) => {
                return self.select((**inner).clone(), key, onward, missing);
            }
            (Value::Optional(None), _, Access::Test) => return Ok(Value::Bool(false)),
            (Value::Optional(None), ..) => return Ok(of),
            // A value that is unknown is there all the same.
            (Value::Object(node, schema), Value::String(key), Access::Test) => {
                return Ok(Value::Bool(Value::child(node, schema, key, self.budget)?.is_some()));
            }
            _ => of.get(key, self.budget)?,
        };
        match access {
            Access::Required => found.ok_or_else(missing),
            Access::Optional => Ok(Value::optional(found)),
            Access::Test => Ok(Value::Bool(found.is_some())),
        }
    }

    fn call(&self, name: &str, arguments: &[Expr]) -> Outcome<'a> {
        let ("or" | "orValue", [optional, fallback]) = (name, arguments) else {
            return library::call(name, &self.each(arguments)?, self.budget);
        };
        match self.evaluate(optional)? {
            Value::Optional(None) => self.evaluate(fallback),
            Value::Optional(Some(value)) if name == "orValue" => Ok((*value).clone()),
            present @ Value::Optional(_) => Ok(present),
            _ => Err(Stop::unsupported(name)),
        }
    }

    fn run(&self, looped: &Loop) -> Outcome<'a> {
        let over = self.evaluate(&looped.over)?;
        let once = |value| self.with(&looped.variables[0], value).evaluate(&looped.body);
        match (looped.kind, &over) {
            (LoopKind::Bind, _) => once(over),
            (LoopKind::OptMap | LoopKind::OptFlatMap, Value::Optional(None)) => Ok(over),
            (LoopKind::OptFlatMap, Value::Optional(Some(value))) => once((**value).clone()),
            (LoopKind::OptMap, Value::Optional(Some(value))) => {
                Ok(Value::optional(Some(once((**value).clone())?)))
            }
            (LoopKind::OptMap | LoopKind::OptFlatMap, _) => Err(Stop::unsupported("optMap")),
            _ => self.iterate(looped, &over),
        }
    }

    fn iterate(&self, looped: &Loop, over: &Value<'a>) -> Outcome<'a> {
        let members = over.members(self.budget)?;
        let turns = members
            .iter()
            .enumerate()
            .filter_map(|(index, member)| self.turn(looped, over, index, member).transpose());
        let is_true = |(_, result): &(Value, Value)| matches!(result, Value::Bool(true));
        if let LoopKind::All | LoopKind::Exists = looped.kind {
            let truths = turns.map(|turn| turn.map(|turn| is_true(&turn)));
            return until(looped.kind == LoopKind::Exists, truths);
        }
        let turns = turns.collect::<Result<Vec<_>, _>>()?.into_iter();
        Ok(match looped.kind {
            LoopKind::ExistsOne => Value::Bool(turns.filter(is_true).count() == 1),
            LoopKind::Filter => Value::list(turns.filter(is_true).map(|(member, _)| member)),
            LoopKind::MapValues => Value::Map(turns.collect()),
            _ => Value::List(turns.map(|(_, result)| result).collect(), Order::Matters),
        })
    }

    /// The first variable and the body's result, unless the filter leaves this member out.
    fn turn(
        &self,
        looped: &Loop,
        over: &Value<'a>,
        index: usize,
        member: &Value<'a>,
    ) -> Result<Option<(Value<'a>, Value<'a>)>, Stop> {
        let (first, last) = match (looped.variables.len(), over) {
            (1, _) => (member.clone(), member.clone()),
            (_, Value::List(..)) => (Value::count(index), member.clone()),
            _ => (member.clone(), over.get(member, self.budget)?.unwrap_or(Value::Null)),
        };
        let outer = self.with(&looped.variables[0], first.clone());
        let scope = outer.with(&looped.variables[looped.variables.len() - 1], last);
        if looped.filter.as_ref().map_or(Ok(true), |filter| scope.truth(filter))? {
            Ok(Some((first, scope.evaluate(&looped.body)?)))
        } else {
            Ok(None)
        }
    }
}

/// CEL's logic: one `decisive` operand settles it, whatever went wrong in the others. An error is
/// certain only if no other operand is in doubt.
fn until<'a>(decisive: bool, truths: impl Iterator<Item = Result<bool, Stop>>) -> Outcome<'a> {
    let mut stopped = None;
    for truth in truths {
        match truth {
            Ok(truth) if truth == decisive => return Ok(Value::Bool(decisive)),
            Ok(_) => {}
            Err(Stop::Exhausted) => return Err(Stop::Exhausted),
            Err(error @ Stop::Error(_)) => stopped = stopped.or(Some(error)),
            Err(doubt) => stopped = Some(doubt),
        }
    }
    stopped.map_or(Ok(Value::Bool(!decisive)), Err)
}
