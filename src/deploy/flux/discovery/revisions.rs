//! Clusters that do not follow the branch that changes are merged into.

use super::root::Root;
use crate::deploy::flux::source::Revision;
use crate::fleet::Remark;
use crate::repo::path;
use crate::text::HashSet;

/// Nothing in the files names the default branch. It is `main` or `master` if a cluster follows
/// one of them, or else the branch that all follow.
pub fn mark_other_revisions(roots: &mut [Root], old: &[&Root]) {
    let revision = |root: &Root| root.source.as_ref().and_then(Revision::of_git);
    let all = roots.iter().chain(old.iter().copied()).filter_map(revision);
    let branches: HashSet<Revision> = all.filter(|at| matches!(at, Revision::Branch(_))).collect();
    for root in roots {
        let Some(followed) = revision(root) else { continue };
        let cluster = path::display(&root.folder);
        let reason = match &followed {
            Revision::Branch(_) if branches.len() == 1 || followed.is_usual_default() => continue,
            Revision::Branch(branch) => format!(
                "The cluster `{cluster}` follows the branch `{branch}`. It was checked as if that \
                 branch had these files, and sees a change only once it is merged there."
            ),
            Revision::Pinned(pin) => format!(
                "The cluster `{cluster}` follows `{pin}`, and no branch. It was checked as if that \
                 revision had these files, and sees a change only once it is released."
            ),
        };
        let written = root.source.as_ref().and_then(|source| source.origin_at(&["spec", "ref"]));
        let origin = written.unwrap_or(root.kustomization.origin());
        root.other_revision = Some(Remark { origin, reason });
    }
}
