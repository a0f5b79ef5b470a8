//! The deprecated `vars`, and the `$(NAME)` that they fill in.

use crate::kustomize::budget::Budget;
use crate::kustomize::config::Var;
use crate::kustomize::context::{Context, Missing};
use crate::kustomize::error::{BuildError, Result, fail};
use crate::kustomize::fields::{FieldSpec, path};
use crate::kustomize::object::{Name, Resource, Resources};
use crate::kustomize::select;
use crate::text::{HashMap, Text};
use crate::yaml::{Node, Scalar, Style, Tag, Value};

/// Ties each var to the object that it names where it is declared, whatever that is called later.
pub fn bind(vars: &[Var], resources: &mut Resources) -> Result<()> {
    for var in vars {
        let wanted = &var.object;
        let (group, version) = match wanted.api_version.split_once('/') {
            Some(both) => both,
            None => (&*wanted.group, &**wanted.api_version.or(&wanted.version)),
        };
        let is_meant = |resource: &Resource| {
            resource.ids().any(|id| {
                (id.name, id.kind, id.group, id.version)
                    == (&wanted.name, &wanted.kind, group, version)
                    && (wanted.namespace.is_empty() || id.namespace == &*wanted.namespace)
            })
        };
        match resources.find(Name::Is(&wanted.name), is_meant)[..] {
            [] => {}
            [place] => {
                resources.change(place, |resource| resource.vars.push(var.name.text.clone()))
            }
            _ => {
                return fail(
                    wanted.origin,
                    format!("the var `{}` names more than one object", var.name),
                );
            }
        }
    }
    Ok(())
}

pub fn check_unique(vars: &[Var]) -> Result<()> {
    let mut seen = HashMap::default();
    match vars.iter().find_map(|later| Some((seen.insert(&*later.name, later)?, later))) {
        Some((earlier, later)) => Err(BuildError::new(
            later.origin,
            format!("the var `{}` is declared twice", later.name),
        )
        .relate(earlier.origin, "first declared here")),
        None => Ok(()),
    }
}

pub fn substitute(
    vars: &[Var],
    specs: &[FieldSpec],
    resources: &mut Resources,
    cx: &mut Context<'_>,
) -> Result<()> {
    if vars.is_empty() {
        return Ok(());
    }
    let bound: HashMap<&str, &Resource> = resources
        .iter()
        .flat_map(|resource| resource.vars.iter().map(move |name| (name.as_str(), resource)))
        .collect();
    let mut values = HashMap::default();
    for var in vars {
        let value = value(var, bound.get(&*var.name).copied(), resources, cx)?;
        cx.trace.note_copy(&value);
        values.extend(value.as_scalar().cloned().map(|scalar| (&*var.name, scalar)));
    }
    let mut expander = Expander { values, budget: &mut cx.budget };
    resources.edit_all(|resource| {
        specs
            .iter()
            .try_for_each(|spec| spec.edit(resource, None, &mut |field| expander.field(field)))
    })
}

fn value(
    var: &Var,
    source: Option<&Resource>,
    resources: &Resources,
    cx: &Context<'_>,
) -> Result<Node> {
    let unknown = || {
        Ok(crate::kustomize::config::Setting {
            unknown: true,
            ..var.name.derive(format!("$({})", var.name))
        }
        .node())
    };
    let Some(source) = source else {
        let error = BuildError::new(
            var.object.origin.or(var.origin),
            format!("the var `{}` names no object of the build", var.name),
        );
        return if cx.is_partial() {
            unknown()
        } else {
            Err(error.suggest(select::near_id(resources, &var.object.kind, &var.object.name)))
        };
    };
    // Unlike elsewhere, `ports[0]` works too.
    let indexed =
        |segment: Text| match segment.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
            Some((key, index)) if index.parse::<usize>().is_ok() => vec![key.into(), index.into()],
            _ => vec![segment],
        };
    let field = &var.field.path;
    let segments: Vec<Text> = path::split(field)?.into_iter().flat_map(indexed).collect();
    let found = match path::look_up(source.node(), &segments, field)? {
        Some(found) => source.guard(&segments, found.clone()),
        None if cx.missing == Missing::Edits => return unknown(),
        None => {
            return fail(
                field.origin.or(var.origin),
                format!("{} has nothing at `{field}`", source.id()),
            );
        }
    };
    let Some(scalar) = found.as_scalar() else { return Ok(found) };
    let typed = match if scalar.untyped { Tag::Str } else { scalar.tag } {
        Tag::Int => {
            scalar.text.parse::<i64>().ok().map(|number| Scalar::new(number.to_string(), Tag::Int))
        }
        Tag::Float => scalar.as_f64().map(|number| Scalar::new(number.to_string(), Tag::Float)),
        Tag::Bool => scalar.canonical(),
        _ => Some(Scalar::new(scalar.text.clone(), Tag::Str)),
    };
    let Some(Scalar { text, tag, .. }) = typed else {
        return fail(found.origin, "a var cannot take this value");
    };
    let value = Scalar { unknown: scalar.unknown, secret: scalar.secret, ..Scalar::new(text, tag) };
    Ok(Node { value: Value::Scalar(value), origin: found.origin })
}

struct Expander<'a> {
    values: HashMap<&'a str, Scalar>,
    budget: &'a mut Budget,
}

impl Expander<'_> {
    fn field(&mut self, field: &Node) -> Result<Option<Node>> {
        if let Some(wrong) = field
            .items()
            .iter()
            .find(|item| item.as_scalar().is_none_or(|item| item.tag != Tag::Str && !item.untyped))
        {
            return fail(
                wrong.origin,
                format!("a build with vars needs a string here, but this is {}", wrong.described()),
            );
        }
        if field.as_scalar().is_some() {
            self.string(field)
        } else {
            field.rewrite_children(|_, child| self.string(child))
        }
    }

    fn string(&mut self, node: &Node) -> Result<Option<Node>> {
        // Every string here loses its style, which matters only to a folded block.
        let is_affected = |old: &&Scalar| {
            old.tag == Tag::Str && (old.text.contains('$') || old.style == Style::Folded)
        };
        let Some(old @ Scalar { text, .. }) = node.as_scalar().filter(is_affected) else {
            return Ok(None);
        };
        let whole = text
            .strip_prefix("$(")
            .and_then(|rest| rest.strip_suffix(')'))
            .and_then(|name| self.values.get(name));
        let new = match whole {
            Some(value) => Scalar { twin: old.twin, ..value.clone() },
            None => self.expand(old, node)?,
        };
        Ok(Some(Node { value: Value::Scalar(new), origin: node.origin }))
    }

    fn expand(&mut self, old: &Scalar, node: &Node) -> Result<Scalar> {
        let (mut new, mut text, mut rest) = (old.clone(), String::new(), old.text.as_str());
        let mut may_close = true;
        while let Some((before, after)) = rest.split_once('$') {
            text += before;
            let reference =
                after.strip_prefix('(').filter(|_| may_close).map(|inner| inner.split_once(')'));
            may_close &= reference != Some(None);
            let Some((name, after)) = reference.flatten() else {
                text.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
                continue;
            };
            match self.values.get(name) {
                Some(value) => {
                    self.budget.spend(value.text.len() / 64, node.origin)?;
                    let number =
                        value.as_f64().filter(|_| value.tag == Tag::Float).map(Scalar::float);
                    text += &number.as_ref().unwrap_or(value).text;
                    (new.unknown, new.secret) =
                        (new.unknown || value.unknown, new.secret || value.secret);
                }
                None => text.extend(["$(", name, ")"]),
            }
            rest = after;
        }
        Ok(Scalar { text: (text + rest).into(), style: Style::Plain, ..new })
    }
}
