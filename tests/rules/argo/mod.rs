//! Argo CD, as changes to the repository in `examples/argocd/before`.

mod discovery;
mod projects;
mod references;
mod remedies;
mod sets;
mod sources;
mod syncing;

use crate::tree::Tree;

const CATALOG: &str = "argocd/catalog.yaml";
const SERVICES: &str = "argocd/services.yaml";
const FINALIZERS: &str = "  finalizers:\n    - resources-finalizer.argocd.argoproj.io\n";
const AUTOMATED: &str = "    automated:\n      prune: true\n";

pub fn fleet() -> Tree {
    Tree::read("examples/argocd/before")
}

/// A copy of the catalog's Application, in the default project.
fn application(name: &str, path: &str) -> String {
    let text = fleet().0[CATALOG].replace("name: catalog", &format!("name: {name}"));
    text.replace("path: catalog", &format!("path: {path}"))
        .replace("project: shop", "project: default")
}

impl Tree {
    /// With a field added to the source of the catalog's Application.
    fn sourcing(self, field: &str) -> Self {
        self.replacing(CATALOG, "    path: catalog\n", &format!("    path: catalog\n    {field}\n"))
    }

    fn syncing_with(self, options: &str) -> Self {
        self.replacing(CATALOG, AUTOMATED, &format!("{AUTOMATED}    syncOptions: [{options}]\n"))
    }

    fn annotating(self, file: &str, annotation: &str) -> Self {
        let annotations =
            format!("metadata:\n  annotations: {{argocd.argoproj.io/{annotation}}}\n");
        self.replacing(file, "metadata:\n", &annotations)
    }

    fn without_claim(self) -> Self {
        self.replacing("catalog/kustomization.yaml", "  - claim.yaml\n", "")
            .without("catalog/claim.yaml")
    }

    /// Each unit as `CLUSTER NAME STATE`.
    fn units(&self) -> Vec<String> {
        let list: serde_json::Value =
            serde_json::from_str(&self.print(None, "list --format json")).unwrap();
        let line = |unit: &serde_json::Value| {
            ["cluster", "name", "state"].map(|key| unit[key].as_str().unwrap_or("-")).join(" ")
        };
        list["units"].as_array().unwrap().iter().map(line).collect()
    }
}

#[test]
fn the_example_is_clean_before_and_loses_two_claims_after() {
    fleet().check_all().finds(&[]);
    let report = fleet().to(&Tree::read("examples/argocd/after"));
    assert!(report.has("prune-stateful error argocd/catalog.yaml:16"), "{:#?}", report.findings);
    assert!(report.has("inventory-wipe error"), "{:#?}", report.findings);
}
