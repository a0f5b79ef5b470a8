//! Leads a finding on a line that the change does not touch back to the edit that causes it.

use crate::fleet::Object;
use crate::kube::ObjectId;
use crate::repo::LineChanges;
use crate::rules::Draft;
use crate::text::HashMap;

/// The names of a cluster and of a unit in it.
type Name<'a> = (Option<&'a str>, &'a str);

pub struct Causes<'a> {
    lines: &'a LineChanges<'a>,
    objects: HashMap<Name<'a>, HashMap<&'a ObjectId, &'a Object>>,
}

impl<'a> Causes<'a> {
    pub fn new(lines: &'a LineChanges<'a>) -> Self {
        Self { lines, objects: HashMap::default() }
    }

    pub fn trace(&mut self, draft: &mut Draft<'a>) {
        let lines = self.lines;
        draft.follow_variable(lines);
        let mut places = draft.related.iter().map(|(origin, _)| *origin).chain([draft.origin]);
        if places.any(|origin| lines.touches(origin)) {
            return;
        }
        let edit = |object: &Object| {
            object.node.scalars().map(|at| at.origin).find(|at| lines.touches(*at))
        };
        if let Some(edit) = self.object(draft).and_then(edit) {
            draft.related.push((edit, "changed here".into()));
        }
    }

    fn object(&mut self, draft: &Draft<'a>) -> Option<&'a Object> {
        let (id, unit) = (draft.object.as_ref()?, draft.cluster.unit(&draft.unit.name)?);
        let index = || unit.render.objects.iter().map(|object| (&object.id, object)).collect();
        let name = (draft.cluster.name(), unit.name.as_str());
        self.objects.entry(name).or_insert_with(index).get(id).copied()
    }
}
