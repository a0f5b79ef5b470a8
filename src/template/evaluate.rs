//! The value of a pipeline: its calls, fields and constants.

use super::run::{Run, Stop};
use super::value::{self, lookup, nil, truth, unknown};
use super::{Fault, Language, MissingKey, functions};
use crate::repo::Origin;
use crate::text::nearest;
use crate::yaml::{Node, Scalar, Value};
use gotmpl::parse::{CommandNode, Expr, Number, PipeNode};

impl<'t> Run<'t> {
    pub(super) fn pipe(&mut self, pipe: &'t PipeNode, dot: &Node) -> Result<Node, Stop> {
        let mut piped = None;
        for command in &pipe.commands {
            piped = Some(self.command(command, dot, piped)?);
        }
        Ok(piped.unwrap_or_else(nil))
    }

    fn command(
        &mut self,
        command: &'t CommandNode,
        dot: &Node,
        piped: Option<Node>,
    ) -> Result<Node, Stop> {
        match command.args.as_slice() {
            [Expr::Identifier(at, name), rest @ ..] => self.call(name, at.offset, rest, dot, piped),
            [only] if piped.is_none() => self.word(only, dot),
            _ => Err(self.fail(Fault::NotCallable, command.pos.offset)),
        }
    }

    fn call(
        &mut self,
        name: &str,
        at: usize,
        words: &'t [Expr],
        dot: &Node,
        piped: Option<Node>,
    ) -> Result<Node, Stop> {
        if self.template.language.gives_data(name) {
            return Ok(self.data.clone());
        }
        let mut arguments = Vec::with_capacity(words.len() + 1);
        for word in words {
            let value = self.word(word, dot)?;
            // `and` and `or` evaluate nothing after the argument that may decide.
            if matches!(
                (name, truth(&value)),
                ("and", Some(false) | None) | ("or", Some(true) | None)
            ) {
                return Ok(value);
            }
            arguments.push(value);
        }
        arguments.extend(piped);
        let result = functions::call(name, &arguments, self.template.language, self.budget)
            .map_err(|fault| self.fail(fault, at))?;
        if functions::mutates(name) {
            match words.first() {
                Some(Expr::Variable(_, held, keys)) if keys.is_empty() && held != "$" => {
                    *self.variable(held, at)? = result.clone();
                }
                Some(Expr::Pipe(..) | Expr::Identifier(..)) => {}
                _ => return Err(Stop::Lost(self.template.word_at(at))),
            }
        }
        Ok(result)
    }

    fn word(&mut self, word: &'t Expr, dot: &Node) -> Result<Node, Stop> {
        let at = word.pos().offset;
        self.spend(1, at)?;
        let (whole, keys) = match word {
            Expr::Field(_, keys) => (dot.clone(), keys),
            Expr::Variable(_, name, keys) => (self.variable(name, at)?.clone(), keys),
            Expr::Chain(_, inner, keys) => (self.word(inner, dot)?, keys),
            Expr::Identifier(_, name) => return self.call(name, at, &[], dot, None),
            Expr::Pipe(_, pipe) => return self.scoped(at, |run| run.pipe(pipe, dot)),
            Expr::Dot(_) => return Ok(dot.clone()),
            Expr::Nil(_) => return Ok(nil()),
            Expr::Bool(_, value) => return Ok(value::boolean(*value)),
            Expr::String(_, text) => return Ok(value::string(text.clone())),
            Expr::Number(_, Number::Int(number)) => return Ok(value::integer(*number)),
            Expr::Number(_, Number::Uint(_)) => return Ok(unknown("number")),
            Expr::Number(_, Number::Float(number)) => {
                let value = Value::Scalar(Scalar::float(*number));
                return Ok(Node { value, origin: Origin::NONE });
            }
        };
        keys.iter().try_fold(whole, |map, key| self.field(&map, key, at))
    }

    fn field(&mut self, map: &Node, key: &str, at: usize) -> Result<Node, Stop> {
        self.spend(1 + map.entries().len() / 16, at)?;
        let passes = self.template.language == Language::ApplicationSet(MissingKey::Passes);
        let fault = match lookup(map, key) {
            Some(value) => return Ok(value),
            None if map.as_map().is_none() && !map.is_null() => {
                Fault::NoField { key: key.into(), of: map.described() }
            }
            None if passes => return Ok(nil()),
            None => {
                let keys = map.entries().iter().map(|entry| entry.key.as_str());
                Fault::NoKey { key: key.into(), nearest: nearest(key, keys).map(Into::into) }
            }
        };
        Err(self.fail(fault, at))
    }
}
