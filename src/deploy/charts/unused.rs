//! Keys of the values that a chart has no use for, by reading it. Wherever it may reach a key in a
//! way that cannot be followed, the key counts as used.

use std::sync::LazyLock;

use regex::Regex;

use crate::chart::Chart;
use crate::fleet::UnusedValue;
use crate::limits;
use crate::repo::{Files, path};
use crate::text::{HashMap, HashSet, Text, nearest};
use crate::yaml::{Dialect, Entry, Node};

/// The keys of `values` that `chart` does not use, and that the base did not have or did use.
pub fn unused(
    chart: &Chart,
    values: &Node,
    base: Option<(&Chart, &Node)>,
    files: &Files,
) -> Vec<UnusedValue> {
    let mut found = Vec::new();
    Uses::of(chart, values).search(values, &mut Vec::new(), files, &mut found);
    if let Some((old_chart, old_values)) = base.filter(|_| !found.is_empty()) {
        let old = Uses::of(old_chart, old_values);
        found.retain_mut(|value| {
            let keys: Vec<&str> = value.path.iter().map(Text::as_str).collect();
            let is_new = old_values.at(&keys).is_none();
            value.was_used = !is_new && old.covers(&keys);
            is_new || value.was_used
        });
    }
    found
}

struct Uses {
    /// Those of the chart, and of each subchart at any depth.
    defaults: Vec<Node>,
    /// The names and aliases of subcharts, below which their own values start.
    subcharts: HashSet<Text>,
    /// Each path that a template names, with `true`, and each map above one.
    named: HashMap<Vec<Text>, bool>,
}

impl Uses {
    fn of(chart: &Chart, values: &Node) -> Self {
        let mut uses =
            Self { defaults: Vec::new(), subcharts: HashSet::default(), named: HashMap::default() };
        uses.read(&values.to_json().to_string().replace("\\\"", "\""));
        for (file, bytes) in chart.files() {
            match Chart::own_path(file) {
                "values.yaml" => uses.defaults.extend(chart.document(file, Dialect::Config)),
                "Chart.yaml" | "requirements.yaml" => {
                    chart
                        .document(file, Dialect::Manifest)
                        .inspect(|at| uses.read_metadata(at, file));
                }
                _ => {}
            }
            if !file.ends_with(".md") && !Chart::own_path(file).starts_with("crds/") {
                uses.read(&String::from_utf8_lossy(bytes));
            }
        }
        uses
    }

    fn read_metadata(&mut self, metadata: &Node, file: &str) {
        let dependencies = metadata.get("dependencies").map_or(&[][..], Node::items);
        let own = Some(metadata).filter(|_| !path::parent(file).is_empty());
        for chart in dependencies.iter().chain(own) {
            self.subcharts.extend(["name", "alias"].map(|key| chart.text_at(&[key]).into()));
            for condition in chart.text_at(&["condition"]).split(',') {
                self.name(condition.trim().split('.').map(Text::new).collect());
            }
            // What a subchart exports is put together where no template shows it.
            if chart.get("import-values").is_some() {
                self.name(Vec::new());
            }
        }
    }

    fn read(&mut self, text: &str) {
        static ACTION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?s)\{\{.*?\}\}").expect("the pattern is valid"));
        static VALUES: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r#"(?:(index +\$?\w*)\.|[."])Values\b((?:\.\w+)*)((?: +"[^"]*")*)"#;
            Regex::new(pattern).expect("the pattern is valid")
        });
        let actions = ACTION.find_iter(text).map(|action| action.as_str());
        let code =
            actions.filter(|action| !action.trim_start_matches(['{', '-', ' ']).starts_with("/*"));
        for found in code.flat_map(|action| VALUES.captures_iter(action)) {
            let indexed = found.get(1).map_or("", |_| &found[3]).split('"').skip(1).step_by(2);
            self.name(found[2].split('.').skip(1).chain(indexed).map(Text::new).collect());
        }
    }

    fn name(&mut self, path: Vec<Text>) {
        for length in 0..path.len().min(limits::NESTING) {
            self.named.entry(path[..length].to_vec()).or_insert(false);
        }
        self.named.insert(path, true);
    }

    /// `keys`, and what they are to each subchart that they lead through.
    fn readings<'k>(&self, keys: &'k [&'k str]) -> impl Iterator<Item = &'k [&'k str]> {
        let inner = keys.iter().take_while(|key| self.subcharts.contains(**key)).count();
        (0..=inner).map(|start| &keys[start..])
    }

    fn covers(&self, keys: &[&str]) -> bool {
        self.readings(keys).any(|keys| {
            let path: Vec<Text> = keys.iter().map(Text::new).collect();
            matches!(keys.first(), None | Some(&"global" | &"tags"))
                || self.named.contains_key(&path)
                || (0..path.len()).any(|length| self.named.get(&path[..length]) == Some(&true))
                || self.defaults.iter().any(|defaults| defaults.at(keys).is_some())
        })
    }

    fn search<'v>(
        &self,
        map: &'v Node,
        keys: &mut Vec<&'v str>,
        files: &Files,
        found: &mut Vec<UnusedValue>,
    ) {
        for entry in map.entries() {
            keys.push(&entry.key);
            if self.covers(keys) {
                self.search(&entry.value, keys, files, found);
            } else if is_meant(entry, files) && found.len() < limits::FAULTS_PER_OBJECT {
                let path = keys.iter().map(Text::new).collect();
                let near = self.near(keys);
                found.push(UnusedValue { path, origin: entry.origin(), near, was_used: false });
            }
            keys.pop();
        }
    }

    /// A key beside it that is spelt alike, or the only one of its name elsewhere.
    fn near(&self, keys: &[&str]) -> Option<Text> {
        let (key, parents) = keys.split_last()?;
        let maps =
            self.readings(parents).flat_map(|at| self.defaults.iter().filter_map(|all| all.at(at)));
        let misspelt = nearest(key, maps.flat_map(Node::entries).map(|entry| entry.key.as_str()));
        let misspelt = misspelt.map(|near| [parents, &[near]].concat().join("."));
        let mut moved =
            self.named.keys().filter(|path| path.last().is_some_and(|last| last == key));
        let moved = moved.next().filter(|_| moved.next().is_none()).map(|path| path.join("."));
        misspelt.or(moved).map(Text::from)
    }
}

/// Whether a key is meant for the chart, and may be shown. One that holds an anchor is there for
/// its aliases.
fn is_meant(entry: &Entry, files: &Files) -> bool {
    let written = files.get(entry.key_origin.file).map(|file| file.text());
    let after = written.and_then(|text| text.get(entry.key_origin.range().end..)?.lines().next());
    !after.is_some_and(|rest| rest.contains(" &"))
        && !entry.key.starts_with(['.', '_'])
        && !entry.key.starts_with("x-")
        && !entry.key.contains("${")
        && !entry.value.is_null()
}
