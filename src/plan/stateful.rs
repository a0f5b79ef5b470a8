//! Which objects hold data, so that deleting one loses more than its manifest.

use crate::fleet::Object;
use crate::kube::{ObjectId, kinds};
use crate::text::Text;

/// The well-known kinds, and those that the user adds as `Kind` or `Kind.group`.
#[derive(Clone, Copy)]
pub struct Stateful<'a>(pub &'a [Text]);

impl Stateful<'_> {
    pub fn holds_data(self, id: &ObjectId) -> bool {
        kinds::holds_data(id) || self.is_added(id)
    }

    /// Whether it holds data, and is not set to leave that behind. The user's word is final.
    pub fn takes_data_along(self, Object { id, node, .. }: &Object) -> bool {
        kinds::holds_data(id) && !kinds::keeps_data(node) || self.is_added(id)
    }

    fn is_added(self, id: &ObjectId) -> bool {
        self.0.iter().any(|added| match added.split_once('.') {
            Some((kind, group)) => id.is(group, kind),
            None => id.kind == *added,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_added_kind_may_name_its_group() {
        let holds = |group, kind| {
            Stateful(&["Vault.example.com".into()]).holds_data(&ObjectId::new(group, kind, "", "x"))
        };
        assert!(holds("example.com", "Vault") && holds("", "Namespace"));
        assert!(!holds("example.org", "Vault"));
    }
}
