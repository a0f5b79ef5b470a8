//! A YAML or JSON file inside a ConfigMap that parsed in the base, and does not now. It is reported
//! as `yaml-syntax`.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::outcome::Severity;
use crate::plan::Apply;
use crate::repo::{File, Tree, path};
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::yaml::{Entry, Node, Source, Syntax};

pub(super) fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for (reached, apply) in subject.applies().filter(|(_, apply)| apply.id.is("", "ConfigMap")) {
        let data = |node: &'a Node| node.get("data").map_or(&[][..], Node::entries);
        let old = apply.old.map_or(&[][..], |old| data(&old.node));
        for pair in Entry::join(data(&apply.object.node), old) {
            if let (Some(new), Some(old)) = pair {
                drafts.extend(broken(subject, reached, apply, new, old.value.written()));
            }
        }
    }
    drafts
}

fn broken<'a>(
    subject: &Subject,
    reached: Reached<'a>,
    apply: &Apply,
    entry: &Entry,
    old: &str,
) -> Option<Draft<'a>> {
    let (key, new) = (&entry.key, entry.value.written());
    let (syntax, language) = match key.rsplit_once('.').filter(|_| new != old)?.1 {
        "yaml" | "yml" => (Syntax::Yaml, "YAML"),
        "json" => (Syntax::Json, "JSON"),
        _ => return None,
    };
    let fault = |text| syntax.fault_in(&without_variables(text));
    let (offset, problem) = fault(new).filter(|_| fault(old).is_none())?;
    let offset = new.floor_char_boundary(offset);
    if is_template(new, offset, old) {
        return None;
    }
    let files = subject.lines.comparison.head.files();
    let origin = match generator_file(subject, &entry.value) {
        Some(file) => file.origin(offset..offset),
        None => Source::inline(new, entry.value.origin, files).origin_of(offset..offset),
    };
    let message = format!(
        "`{key}` in {} is no longer valid {language}: {problem}. It is applied all the same, and \
         what reads it may fail.",
        apply.id.in_words()
    );
    let draft = reached.draft(message).severity(Severity::Warning).at(origin, "does not parse");
    let help = "Mend it here, or on the line before: check the brackets, quotes and commas.";
    Some(draft.help(help).about(apply.lasting_id()).detail(key))
}

/// With a number of the same length for each `${NAME}`, which the program that reads it may fill in.
fn without_variables(text: &str) -> String {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\$\{[ -z]*?\}|\$\(\w+\)|\$\w+").expect("it is valid"));
    VARIABLE.replace_all(text, |found: &regex::Captures| "1".repeat(found[0].len())).into_owned()
}

/// Whether a template's action may be what is at fault: there is a new one, or one on that line.
fn is_template(new: &str, offset: usize, old: &str) -> bool {
    let actions =
        |text: &str| ["{{", "{%", "<%", "[[ ", "%{"].map(|start| text.matches(start).count());
    let line =
        new[new[..offset].rfind('\n').map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
    actions(new).into_iter().zip(actions(old)).any(|(new, old)| new > old)
        || actions(line) != [0; 5]
}

/// The file that a generator's entry names, if that is where a value comes from.
fn generator_file(subject: &Subject, value: &Node) -> Option<Arc<File>> {
    let entry = subject.lines.text(value.origin)?.trim_matches(['"', '\'']);
    let folder = path::parent(&subject.lines.file(value.origin)?.path);
    let named = path::join(folder, entry.rsplit('=').next().filter(|it| !it.contains('\n'))?);
    let file = subject.lines.comparison.head.read(&named).ok()?;
    // A variable that was substituted moves what follows it, but not far.
    (file.text().lines().count() == value.written().lines().count()).then_some(file)
}
