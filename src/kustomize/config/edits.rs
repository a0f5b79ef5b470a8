//! What a controller changes in the top kustomization before it builds.

use super::reader::Reader;
use super::{Image, Kustomization, Setting};
use crate::kustomize::LostPin;
use crate::kustomize::error::Result;
use crate::yaml::Node;

/// A caller's changes to the top kustomization. Nodes have the shape of the field they go into.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    /// The `resources` of a folder that has no kustomization file, relative to that folder.
    pub generated_resources: Option<Vec<Node>>,
    /// These three replace the kustomization's own.
    pub namespace: Option<Node>,
    pub name_prefix: Option<Node>,
    pub name_suffix: Option<Node>,
    /// These two are appended.
    pub patches: Vec<Node>,
    pub components: Vec<Node>,
    /// Appended, or put in the place of the entry with the same name.
    pub images: Vec<Node>,
    /// An entry with the same name keeps the fields that the edit leaves out.
    pub merge_images: bool,
    /// Replaces the kustomization's own unless empty.
    pub build_metadata: Vec<Node>,
}

impl Edits {
    pub(in crate::kustomize) fn is_empty(&self) -> bool {
        [&self.namespace, &self.name_prefix, &self.name_suffix].iter().all(|edit| edit.is_none())
            && [&self.patches, &self.components, &self.images, &self.build_metadata]
                .iter()
                .all(|edits| edits.is_empty())
    }

    pub(in crate::kustomize) fn apply(&self, to: &mut Kustomization) -> Result<Vec<LostPin>> {
        let (mut reader, mut lost) = (Reader::default(), Vec::new());
        for (edit, field) in [
            (&self.namespace, &mut to.namespace),
            (&self.name_prefix, &mut to.name_prefix),
            (&self.name_suffix, &mut to.name_suffix),
        ] {
            if let Some(edit) = edit {
                *field = reader.read(edit)?;
            }
        }
        to.patches.extend(reader.read_all(&self.patches)?);
        to.components.extend(reader.read_all::<Setting>(&self.components)?);
        for edit in reader.read_all::<Image>(&self.images)? {
            match to.images.iter_mut().find(|own| own.name.text == edit.name.text) {
                Some(own) if self.merge_images => *own = edit.over(own),
                Some(own) => {
                    lost.extend(edit.loses(own));
                    *own = edit;
                }
                None => to.images.push(edit),
            }
        }
        if !self.build_metadata.is_empty() {
            to.build_metadata = reader.read_all(&self.build_metadata)?;
        }
        Ok(lost)
    }
}

impl Image {
    /// What `own` sets, and this entry says nothing about.
    fn loses(&self, own: &Self) -> Option<LostPin> {
        let has_version = !self.new_tag.is_empty() || !self.digest.is_empty();
        let fields = [
            ("newTag", &own.new_tag, has_version),
            ("digest", &own.digest, has_version),
            ("newName", &own.new_name, !self.new_name.is_empty()),
        ];
        let (key, value, _) =
            fields.into_iter().find(|(_, own, is_set)| !own.is_empty() && !is_set)?;
        Some(LostPin { image: own.name.text.clone(), key, origin: value.origin, by: self.origin })
    }

    /// This entry, with what it leaves out taken from `own`. Tag and digest go as a pair.
    fn over(mut self, own: &Self) -> Self {
        if self.new_name.is_empty() {
            self.new_name = own.new_name.clone();
        }
        if self.new_tag.is_empty() && self.digest.is_empty() {
            (self.new_tag, self.digest) = (own.new_tag.clone(), own.digest.clone());
        }
        Self { tag_suffix: own.tag_suffix.clone(), ..self }
    }
}
