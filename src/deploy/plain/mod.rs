//! Plain units: kustomizations that nothing includes and that no deployer reaches.

mod discovery;
mod marks;
mod words;

use rayon::prelude::*;

pub use discovery::{folders, folders_before};
pub use words::WORDS;

use super::{Job, Side, sops, unknown};
use crate::fleet::{Catalog, Cluster, Object, Render, Unit, Versions};
use crate::kustomize::{Builder, kustomization_in};
use crate::repo::{Origin, Tree, path};
use crate::text::Text;
use crate::yaml::Scalar;

pub fn load(side: Side, folders: &[Text]) -> Cluster {
    let builder = Builder::new(side.snapshot, side.documents, side.build_options());
    let unit = |folder: &Text| {
        let file =
            kustomization_in(side.snapshot, folder).and_then(|at| side.snapshot.read(&at).ok());
        let origin = file.map_or(Origin::NONE, |file| file.origin(0..0));
        let unit = Unit::new(path::display(folder).into(), origin, &WORDS);
        let unit = Unit { folders: vec![folder.clone()], ..unit };
        side.run(None, Job::new(unit, (), |()| render(&builder, folder)))
    };
    let versions = Versions {
        argo: None,
        kube: side.options.kube_version,
        flux: side.options.flux_version,
        kustomize: side.options.kustomize_version,
    };
    Cluster::new(None, folders.par_iter().map(unit).collect(), versions, Catalog::default())
}

pub fn render(builder: &Builder, folder: &str) -> Render {
    Render::of_build(builder.build(folder), |built| {
        // Whatever applies this folder may decrypt it or fill in its variables first.
        let mut object = sops::open(built);
        let is_for_vault = |scalar: &Scalar| scalar.text.contains("<path:");
        unknown::mark(&mut object.node, &|at| unknown::is_placeholder(at) || is_for_vault(at));
        Ok(Some(Object { marks: marks::of(&object), ..object }))
    })
}
