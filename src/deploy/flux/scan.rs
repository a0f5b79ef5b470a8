//! The kustomization that Flux generates for a folder that has none.

use crate::kustomize::{BuildError, Documents, ErrorKind, kustomization_in};
use crate::limits;
use crate::repo::{File, Located, Origin, Tree, path};
use crate::yaml::Node;

pub struct Scan<'a> {
    pub tree: &'a dyn Tree,
    pub documents: &'a Documents,
    pub folder: &'a str,
    /// The `spec.path` that leads here.
    pub origin: Origin,
    /// Pass over YAML that is no manifest, as the folder may not be what Flux really syncs.
    pub is_lenient: bool,
    /// Leave it to the build to pass over any file that fails.
    pub skips_faults: bool,
}

impl Scan<'_> {
    /// Every YAML file below the folder in lexical order, but a subfolder with a kustomization of
    /// its own as a whole.
    pub fn resources(&self) -> Result<Vec<Node>, BuildError> {
        let mut resources = Vec::new();
        self.visit(self.folder, 0, &mut resources)?;
        Ok(resources)
    }

    fn visit(&self, folder: &str, depth: usize, found: &mut Vec<Node>) -> Result<(), BuildError> {
        if depth > limits::FOLDER_DEPTH {
            let message =
                format!("folders are nested deeper than the limit of {}", limits::FOLDER_DEPTH);
            return Err(BuildError::new(self.origin, message));
        }
        for name in self.tree.names(folder) {
            let child = path::join(folder, &name);
            let file = match self.tree.locate(&child) {
                Ok(Located::Folder(_)) => match kustomization_in(self.tree, &child) {
                    Some(kustomization) => self.tree.read(&kustomization).ok(),
                    None => {
                        self.visit(&child, depth + 1, found)?;
                        continue;
                    }
                },
                Ok(Located::File(_)) if path::is_yaml(&name) => match self.tree.read(&child) {
                    Ok(file) if !self.takes(&file)? => continue,
                    file => file.ok(),
                },
                Ok(Located::File(_)) => continue,
                // The build says why it cannot be read.
                Err(_) => None,
            };
            let origin = file.map_or(self.origin, |file| file.origin(0..0));
            found.push(Node::string(path::below(&child, self.folder).unwrap_or(&child), origin));
        }
        Ok(())
    }

    fn takes(&self, file: &File) -> Result<bool, BuildError> {
        let Err(mut error) = self.documents.manifests(file) else { return Ok(true) };
        if self.skips_faults {
            return Ok(true);
        }
        let is_manifest = file.text().contains("apiVersion") && file.text().contains("metadata");
        if self.is_lenient && !is_manifest {
            return Ok(false);
        }
        error.related.push((self.origin, "Flux takes every YAML file below this folder".into()));
        if error.kind != ErrorKind::Syntax && !is_manifest {
            error.help = Some(format!(
                "Move the file, add it to `.sourceignore`, or give `{}` a kustomization.yaml that \
                 lists the manifests.",
                path::display(self.folder)
            ));
        }
        Err(error)
    }
}
