//! Which changed fields are versions of charts, images and sources. It goes by the names that
//! charts and custom resources commonly use, so a miss only leaves a field among the others.

use crate::fleet::Object;
use crate::outcome::{Artifact, FieldChange, VersionChange};
use crate::repo::path::file_name;
use crate::yaml::{Node, Step};

pub fn among(fields: &[FieldChange], object: &Object) -> Vec<VersionChange> {
    let replaced = fields.iter().enumerate().filter(|(_, at)| at.before.is_some());
    let versions = replaced.filter_map(|(field, change)| {
        let (artifact, name) = versioned(object, &change.field.0)?;
        Some(VersionChange { artifact, name, field })
    });
    versions.collect()
}

fn versioned(object: &Object, steps: &[Step]) -> Option<(Artifact, String)> {
    let (Step::Key(key), above) = steps.split_last()? else { return None };
    let holder = above.iter().try_fold(&object.node, child)?;
    let beside = |key: &str| public_text(holder.get(key)?);
    let value = beside(key)?;
    let is_under = |word| matches!(above.last(), Some(Step::Key(key)) if ends_in(key, word));
    let (artifact, name) = match key.as_str() {
        "version" | "targetRevision" if beside("chart").is_some() => {
            (Artifact::Chart, beside("chart")?)
        }
        "targetRevision" => (Artifact::Source, short(beside("repoURL")?)),
        "tag" | "semver" | "digest" | "commit" | "branch"
            if is_under("ref") && above.len() == 2 =>
        {
            let address = public_text(object.node.at(&["spec", "url"])?)?;
            let layer = object.node.text_at(&["spec", "layerSelector", "mediaType"]);
            let is_chart = object.id.kind == "OCIRepository"
                && [layer, address, &object.id.name].into_iter().any(hints_at_chart);
            (if is_chart { Artifact::Chart } else { Artifact::Source }, short(address))
        }
        "newTag" => (Artifact::Image, beside("newName").or_else(|| beside("name"))?),
        "tag" | "digest" if is_under("image") || beside("repository").is_some() => {
            let name = ["repository", "image", "name"].into_iter().find_map(beside);
            (Artifact::Image, name.unwrap_or(&object.id.name))
        }
        key if ends_in(key, "image") || key == "imageName" => (Artifact::Image, untagged(value)?),
        _ => return None,
    };
    Some((artifact, name.to_owned()))
}

fn child<'n>(node: &'n Node, step: &Step) -> Option<&'n Node> {
    match step {
        Step::Key(key) => node.get(key),
        Step::Index(index) => node.items().get(*index),
        Step::Named(name) => node.items().iter().find(|item| item.text_at(&["name"]) == name),
    }
}

fn public_text(node: &Node) -> Option<&str> {
    let scalar = node.as_scalar().filter(|scalar| !scalar.secret && !scalar.text.contains('\n'))?;
    Some(scalar.text.as_str()).filter(|text| !text.is_empty())
}

fn ends_in(key: &str, word: &str) -> bool {
    key.to_ascii_lowercase().ends_with(word)
}

fn hints_at_chart(text: &str) -> bool {
    text.contains("helm") || text.contains("chart")
}

fn short(address: &str) -> &str {
    file_name(address.trim_end_matches('/')).trim_end_matches(".git")
}

/// `None` unless the reference has a tag or a digest. A colon before a slash starts a port.
fn untagged(image: &str) -> Option<&str> {
    let tagged = image.split('@').next()?;
    let name = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    Some(name.map_or(tagged, |(name, _)| name)).filter(|name| *name != image)
}
