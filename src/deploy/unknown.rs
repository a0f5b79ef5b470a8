//! Marks the values that only the cluster knows.

use crate::yaml::{Node, Scalar};

pub fn mark(node: &mut Node, test: &impl Fn(&Scalar) -> bool) {
    node.edit_scalars(test, &|scalar| scalar.unknown = true);
}

/// Whether a scalar looks as if some later step fills it in.
pub fn is_placeholder(scalar: &Scalar) -> bool {
    scalar.text.contains("${")
}
