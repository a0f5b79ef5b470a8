//! A parsed template, and the two languages that it may be written in.

use gotmpl::TemplateError;
use gotmpl::parse::{Expr, ListNode, Node as Statement, Parser, PipeNode, TextNode};

use super::{Budget, Error, Fault, Output, functions, run};
use crate::repo::Origin;
use crate::text::{HashMap, Text};
use crate::yaml::{Node, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// `{{ .key }}`.
    ApplicationSet(MissingKey),
    /// `<< inputs.key >>`, where a missing key fails.
    ResourceSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingKey {
    /// It prints as `<no value>`.
    Passes,
    Fails,
}

impl Language {
    pub(super) fn delimiters(self) -> (&'static str, &'static str) {
        match self {
            Self::ApplicationSet(_) => ("{{", "}}"),
            Self::ResourceSet => ("<<", ">>"),
        }
    }

    /// Whether `name` is the function that gives the template's data.
    pub(super) fn gives_data(self, name: &str) -> bool {
        self == Self::ResourceSet && name == "inputs"
    }
}

pub struct Template<'a> {
    source: Source<'a>,
    pub(super) language: Language,
    pub(super) body: ListNode,
    pub(super) defined: HashMap<Text, ListNode>,
}

impl<'a> Template<'a> {
    pub fn parse(source: Source<'a>, language: Language) -> Result<Self, Error> {
        let (left, right) = language.delimiters();
        let parsed = Parser::new(source.content(), left, right).and_then(Parser::parse);
        let (body, defined) = parsed.map_err(|error| syntax_error(&error, &source))?;
        let defined = defined.into_iter().map(|each| (each.name.as_str().into(), each.body));
        let template = Self { source, language, body, defined: defined.collect() };
        template.check_functions()?;
        Ok(template)
    }

    /// Runs it on `data`, which is the dot, or for a ResourceSet what `inputs` gives.
    pub fn render(&self, data: &Node, budget: &mut Budget) -> Result<Output, Error> {
        run::run(self, data, budget)
    }

    /// Where all of it stands.
    pub fn origin(&self) -> Origin {
        self.source.origin()
    }

    pub(super) fn origin_of(&self, start: usize, length: usize) -> Origin {
        self.source.origin_of(start..start + length)
    }

    /// The parser places text that `-}}` has trimmed where it began before that.
    pub(super) fn start_of(&self, text: &TextNode) -> usize {
        let blank = |text: &str| text.len() - text.trim_ascii_start().len();
        let written = self.source.content().get(text.pos.offset..).unwrap_or_default();
        text.pos.offset + blank(written).saturating_sub(blank(&text.text))
    }

    /// Where the word that starts at `offset` stands.
    pub(super) fn word_at(&self, offset: usize) -> Origin {
        const LONGEST: usize = 200;
        let rest = self.source.content().get(offset..).unwrap_or_default().bytes().take(LONGEST);
        self.origin_of(offset, rest.take_while(|byte| !b" \t\r\n|)}>".contains(byte)).count())
    }

    /// Go refuses an undefined function as it parses. Releases add functions, so only a bare word
    /// is taken for one: that is a parameter without its dot.
    fn check_functions(&self) -> Result<(), Error> {
        let mut first: Option<(usize, &str)> = None;
        let mut look = |name, offset| {
            if !self.language.gives_data(name) && !functions::may_stand_alone(name) {
                first = Some(first.map_or((offset, name), |first| first.min((offset, name))));
            }
        };
        for body in self.defined.values().chain([&self.body]) {
            visit(body, &mut |statement| {
                pipe_of(statement).into_iter().for_each(|pipe| bare_words(pipe, &mut look));
            });
        }
        first.map_or(Ok(()), |(at, name)| Err(Fault::NoFunction(name.into()).at(self.word_at(at))))
    }
}

fn syntax_error(error: &TemplateError, source: &Source<'_>) -> Error {
    let (TemplateError::Parse { line, message, .. } | TemplateError::Lex { line, message, .. }) =
        error
    else {
        return Fault::Syntax(error.to_string().into()).at(source.origin());
    };
    let mut lines = source.content().split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
    let origin = lines.next().map(|text| source.origin_of(start..start + text.trim_end().len()));
    Fault::Syntax(message.into()).at(origin.unwrap_or(source.origin()))
}

/// Offers every statement of `body`, at any depth.
pub(super) fn visit<'t>(body: &'t ListNode, look: &mut impl FnMut(&'t Statement)) {
    for statement in &body.nodes {
        look(statement);
        match statement {
            Statement::List(list) => visit(list, look),
            Statement::If(branch) | Statement::With(branch) | Statement::Range(branch) => {
                branch.else_body.iter().chain([&branch.body]).for_each(|body| visit(body, look));
            }
            _ => {}
        }
    }
}

pub(super) fn pipe_of(statement: &Statement) -> Option<&PipeNode> {
    match statement {
        Statement::Action(action) => Some(&action.pipe),
        Statement::If(branch) | Statement::With(branch) | Statement::Range(branch) => {
            Some(&branch.pipe)
        }
        Statement::Template(call) => call.pipe.as_ref(),
        _ => None,
    }
}

/// Offers each function that is called with no argument.
fn bare_words<'t>(pipe: &'t PipeNode, look: &mut impl FnMut(&'t str, usize)) {
    for (stage, command) in pipe.commands.iter().enumerate() {
        let has_arguments = stage > 0 || command.args.len() > 1;
        for (index, mut word) in command.args.iter().enumerate() {
            while let Expr::Chain(_, inner, _) = word {
                word = inner;
            }
            match word {
                Expr::Identifier(at, name) if index > 0 || !has_arguments => look(name, at.offset),
                Expr::Pipe(_, inner) => bare_words(inner, look),
                _ => {}
            }
        }
    }
}
