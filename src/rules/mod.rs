//! A plan to findings: one file for each rule, and one table of them.
//!
//! A rule describes the head as it sees it, as [`Draft`]s. It need not care whether the base had
//! the same fault, or whether ten clusters share it: the analysis takes those away and merges these.

mod blame;
mod build;
mod change;
mod draft;
mod graph;
mod spec;
mod subject;
mod variable;
mod wording;

pub use blame::{Blame, edit_reaching, owner_of};
pub use draft::Draft;
pub use subject::Subject;

use crate::outcome::Severity;

pub struct Rule {
    pub id: &'static str,
    /// The worst severity that it reports, and that of a draft that states none.
    pub severity: Severity,
    /// Its page in `rules/`: a `# id` title, a one-sentence summary, then `##` sections.
    pub page: &'static str,
    pub check: for<'a> fn(&Subject<'a>) -> Vec<Draft<'a>>,
}

impl Rule {
    /// The sentence under the page's title.
    pub fn summary(&self) -> String {
        self.page.split("\n\n").nth(1).unwrap_or_default().replace('\n', " ")
    }
}

macro_rules! rules {
    ($($id:literal $severity:ident $check:expr,)*) => {
        &[$(Rule {
            id: $id,
            severity: Severity::$severity,
            page: include_str!(concat!("../../rules/", $id, ".md")),
            check: $check,
        }),*]
    };
}

pub static RULES: &[Rule] = rules! {
    "yaml-syntax"        Error   build::yaml_syntax::check,
    "build-failed"       Error   build::build_failed::check,
    "path-not-found"     Error   build::path_not_found::check,
    "chart-failed"       Error   build::chart_failed::check,
    "ignored-value"      Warning build::ignored_value::check,
    "generator-failed"   Error   build::generator_failed::check,
    "patch-conflict"     Error   build::patch_conflict::check,
    "patch-drops"        Warning build::patch_drops::check,
    "patch-no-match"     Warning build::patch_no_match::check,
    "unlisted-file"      Warning build::unlisted_file::check,
    "undefined-variable" Error   build::undefined_variable::check,

    "empty-ports"        Error   spec::empty_ports::check,
    "null-list"          Error   spec::null_list::check,
    "invalid-spec"       Error   spec::invalid_spec::check,
    "malformed-spec"     Error   spec::malformed_spec::check,
    "ignored-field"      Warning spec::ignored_field::check,
    "missing-namespace"  Error   spec::missing_namespace::check,
    "removed-api"        Error   spec::removed_api::check,
    "pod-security"       Error   spec::pod_security::check,
    "undecrypted-secret" Error   spec::undecrypted_secret::check,

    "force-delete"       Error   change::force_delete::check,
    "force-enabled"      Warning change::force_enabled::check,
    "force-recreate"     Error   change::force_recreate::check,
    "immutable-change"   Error   change::immutable_change::check,
    "upgrade-uninstall"  Error   change::upgrade_uninstall::check,
    "crd-not-upgraded"   Warning change::crd_not_upgraded::check,
    "inventory-wipe"     Error   change::inventory_wipe::check,
    "empty-resources"    Warning change::empty_resources::check,
    "prune-stateful"     Error   change::prune_stateful::check,
    "mass-prune"         Warning change::mass_prune::check,
    "ownership-move"     Error   change::ownership_move::check,
    "release-reinstall"  Warning change::release_reinstall::check,
    "prune"              Note    change::prune::check,
    "orphaned"           Note    change::orphaned::check,

    "dependency-missing" Error   graph::dependency_missing::check,
    "source-missing"     Error   graph::source_missing::check,
    "dependency-cycle"   Error   graph::dependency_cycle::check,
    "dangling-reference" Warning graph::dangling_reference::check,
    "apply-order"        Warning graph::apply_order::check,
    "project-denied"     Error   graph::project_denied::check,
    "duplicate-owner"    Warning graph::duplicate_owner::check,

    // It is about what no rule could look at, so `analysis` makes these findings itself.
    "unseen-change"      Note    |_| Vec::new(),
    // Only `waiver` knows which waivers were used, so it makes these findings itself.
    "unused-waiver"      Note    |_| Vec::new(),
};

pub fn find(id: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.id == id)
}
