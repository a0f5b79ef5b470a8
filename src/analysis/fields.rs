//! The changed fields of an object as text, with the values of Secrets hidden.

use crate::fleet::Object;
use crate::outcome::FieldChange;
use crate::plan::differences;
use crate::secret::Secrets;
use crate::yaml::{self, Node, Scalar, Tag};

pub fn changed(old: &Object, new: &Object, secrets: &Secrets) -> Vec<FieldChange> {
    let [before, after] = [old, new].map(|object| {
        let mut node = object.node.clone();
        secrets.mark(&mut node);
        node
    });
    let change = |(field, before, after): (_, Option<&Node>, Option<&Node>)| {
        // A value that becomes secret, or stops being so, may well be the same one.
        let mut scalars = before.into_iter().chain(after).filter_map(Node::as_scalar);
        let is_secret = scalars.any(|scalar| scalar.secret);
        let show = |node: &Node| if is_secret { Scalar::HIDDEN.to_owned() } else { text(node) };
        FieldChange { field, before: before.map(show), after: after.map(show) }
    };
    differences(&before, &after).into_iter().map(change).collect()
}

fn text(node: &Node) -> String {
    if let Some(scalar) = node.as_scalar().filter(|scalar| scalar.text.contains('\n')) {
        return scalar.text.trim_end().to_owned();
    }
    let mut node = node.clone();
    node.edit_scalars(&|scalar| scalar.secret, &|scalar| {
        *scalar = Scalar::new(Scalar::HIDDEN, Tag::Str)
    });
    let mut text = String::new();
    yaml::emit(&node, &mut text);
    text.trim_end().to_owned()
}
