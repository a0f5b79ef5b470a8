//! Runs a template. A branch whose condition is unknown is not run, and leaves a gap in the output.

use gotmpl::parse::{BranchNode, Expr, ListNode, Node as Statement, PipeNode};

use super::syntax::{pipe_of, visit};
use super::value::{self, is_open, nil, truth, unknown};
use super::{Budget, Error, Fault, Language, Output, Template, functions};
use crate::limits;
use crate::repo::Origin;
use crate::yaml::{Node, Value};

pub(super) fn run(template: &Template, data: &Node, budget: &mut Budget) -> Result<Output, Error> {
    let dot = if template.language == Language::ResourceSet { nil() } else { data.clone() };
    let variables = vec![("$", dot.clone())];
    let output = Output::new(template.origin());
    let mut run = Run { template, data, budget, variables, depth: 0, output };
    match run.body(&template.body, &dot) {
        Ok(()) => {}
        Err(Stop::Lost(at)) => run.output.give_up(at),
        Err(Stop::Failed(error)) => return Err(error),
        Err(Stop::Break | Stop::Continue) => {
            let fault = Fault::Syntax("`break` or `continue` stands outside a `range`".into());
            return Err(fault.at(template.origin()));
        }
    }
    Ok(run.output)
}

pub(super) enum Stop {
    Break,
    Continue,
    /// From here on, what the template does is unknown.
    Lost(Origin),
    Failed(Error),
}

pub(super) struct Run<'t> {
    pub template: &'t Template<'t>,
    pub data: &'t Node,
    pub budget: &'t mut Budget,
    /// The innermost comes last.
    variables: Vec<(&'t str, Node)>,
    depth: usize,
    output: Output,
}

impl<'t> Run<'t> {
    pub fn fail(&self, fault: Fault, offset: usize) -> Stop {
        Stop::Failed(fault.at(self.template.word_at(offset)))
    }

    pub fn spend(&mut self, steps: usize, offset: usize) -> Result<(), Stop> {
        self.budget.spend(steps).map_err(|fault| self.fail(fault, offset))
    }

    /// Runs `inner` one level down. The variables that it declares end with it.
    pub fn scoped<T>(
        &mut self,
        offset: usize,
        inner: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        if self.depth == limits::NESTING {
            return Err(self.fail(Fault::TooDeep, offset));
        }
        self.spend(1, offset)?;
        let declared = self.variables.len();
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        self.variables.truncate(declared);
        result
    }

    fn body(&mut self, body: &'t ListNode, dot: &Node) -> Result<(), Stop> {
        body.nodes.iter().try_for_each(|statement| self.statement(statement, dot))
    }

    fn statement(&mut self, statement: &'t Statement, dot: &Node) -> Result<(), Stop> {
        match statement {
            Statement::Text(text) => {
                let at = self.template.start_of(text);
                self.budget.spend_on_text(text.text.len()).map_err(|fault| self.fail(fault, at))?;
                self.output.write_text(&text.text, self.template, at);
            }
            Statement::Action(action) => {
                let (value, at) = (self.declare(&action.pipe, dot)?, action.pipe.pos.offset);
                if action.pipe.decl.is_empty() {
                    let origin = self.template.word_at(at);
                    (self.output.write_value(&value, origin, self.budget))
                        .map_err(|fault| self.fail(fault, at))?;
                }
            }
            Statement::If(branch) | Statement::With(branch) => {
                self.scoped(branch.pos.offset, |run| {
                    let value = run.declare(&branch.pipe, dot)?;
                    let inner = if matches!(statement, Statement::With(_)) { &value } else { dot };
                    match truth(&value) {
                        Some(true) => run.body(&branch.body, inner),
                        Some(false) => run.otherwise(branch, dot),
                        None => run.skip(branch),
                    }
                })?;
            }
            Statement::Range(branch) => {
                self.scoped(branch.pos.offset, |run| run.range(branch, dot))?;
            }
            Statement::Template(call) => {
                let at = call.pos.offset;
                let Some(body) = self.template.defined.get(call.name.as_str()) else {
                    return Err(self.fail(Fault::NoTemplate(call.name.as_str().into()), at));
                };
                let dot = call.pipe.as_ref().map_or(Ok(nil()), |pipe| self.pipe(pipe, dot))?;
                let outer = std::mem::replace(&mut self.variables, vec![("$", dot.clone())]);
                let result = self.scoped(at, |run| run.body(body, &dot));
                self.variables = outer;
                result?;
            }
            Statement::List(body) => self.body(body, dot)?,
            Statement::Define(define) => self.spend(1, define.pos.offset)?,
            Statement::Break(_) => return Err(Stop::Break),
            Statement::Continue(_) => return Err(Stop::Continue),
        }
        Ok(())
    }

    fn otherwise(&mut self, branch: &'t BranchNode, dot: &Node) -> Result<(), Stop> {
        branch.else_body.as_ref().map_or(Ok(()), |body| self.body(body, dot))
    }

    /// Passes over a branch that may or may not run.
    fn skip(&mut self, branch: &'t BranchNode) -> Result<(), Stop> {
        let at = branch.pipe.pos.offset;
        let (mut statements, mut assigned, mut has_effects) = (0, Vec::new(), false);
        for body in branch.else_body.iter().chain([&branch.body]) {
            visit(body, &mut |statement| {
                statements += 1;
                has_effects |= matches!(statement, Statement::Break(_) | Statement::Continue(_));
                let Some(pipe) = pipe_of(statement) else { return };
                assigned.extend(pipe.decl.iter().filter(|_| pipe.is_assign));
                has_effects |= pipe.commands.iter().any(|command| {
                    matches!(command.args.first(), Some(Expr::Identifier(_, name)) if functions::mutates(name))
                });
            });
        }
        self.spend(statements, at)?;
        if has_effects {
            return Err(Stop::Lost(self.template.word_at(at)));
        }
        for name in assigned {
            if let Ok(variable) = self.variable(name, at) {
                *variable = unknown(name.trim_start_matches('$'));
            }
        }
        self.output.leave_gap(self.template.word_at(at));
        Ok(())
    }

    fn range(&mut self, branch: &'t BranchNode, dot: &Node) -> Result<(), Stop> {
        let (over, at) = (self.pipe(&branch.pipe, dot)?, branch.pipe.pos.offset);
        if is_open(&over) {
            return self.skip(branch);
        }
        let count = over.as_i64().map_or(0, |count| usize::try_from(count).unwrap_or(0));
        self.spend(count + over.items().len() + over.entries().len(), at)?;
        let numbers = (0..).map(value::integer);
        let pairs: Vec<(Node, Node)> = match &over.value {
            Value::List(items) => numbers.zip(items.iter().cloned()).collect(),
            Value::Map(_) => (value::sorted(&over).into_iter())
                .map(|entry| {
                    (Node::string(entry.key.clone(), entry.key_origin), entry.value.clone())
                })
                .collect(),
            Value::Scalar(_) if over.is_null() || over.as_i64().is_some() => {
                numbers.take(count).map(|number| (number.clone(), number)).collect()
            }
            Value::Scalar(_) => {
                let (wanted, given) = ("a list or a map", over.described());
                let fault = Fault::WrongArgument { function: "range".into(), wanted, given };
                return Err(self.fail(fault, at));
            }
        };
        if pairs.is_empty() {
            return self.otherwise(branch, dot);
        }
        for (key, item) in pairs {
            let turn = self.scoped(at, |run| {
                for (name, value) in branch.pipe.decl.iter().rev().zip([item.clone(), key]) {
                    run.bind(name, value, &branch.pipe)?;
                }
                run.body(&branch.body, &item)
            });
            match turn {
                Ok(()) | Err(Stop::Continue) => {}
                Err(Stop::Break) => break,
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }

    pub fn variable(&mut self, name: &str, offset: usize) -> Result<&mut Node, Stop> {
        self.spend(self.variables.len() / 16, offset)?;
        match self.variables.iter().rposition(|(declared, _)| *declared == name) {
            Some(index) => Ok(&mut self.variables[index].1),
            None => Err(self.fail(Fault::NoVariable(name.into()), offset)),
        }
    }

    fn bind(&mut self, name: &'t str, value: Node, pipe: &PipeNode) -> Result<(), Stop> {
        if pipe.is_assign {
            *self.variable(name, pipe.pos.offset)? = value;
        } else {
            self.variables.push((name, value));
        }
        Ok(())
    }

    /// The value of a pipeline, which its variable gets too.
    fn declare(&mut self, pipe: &'t PipeNode, dot: &Node) -> Result<Node, Stop> {
        let value = self.pipe(pipe, dot)?;
        pipe.decl.iter().try_for_each(|name| self.bind(name, value.clone(), pipe))?;
        Ok(value)
    }
}
