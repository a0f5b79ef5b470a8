//! Options, the config file and the environment, resolved once. Options beat the file.

use super::config::Config;
use super::host::Host;
use super::options::{BaseOptions, BuilderOptions, ChangeOptions, FleetOptions, HeadOptions};
use super::paths::Paths;
use super::range::{self, Range};
use super::{Error, catalogs, output};
use crate::chart::Helm;
use crate::outcome::WaiverSource;
use crate::repo::{Base, Comparison, Head, Repository};
use crate::report;
use crate::waiver::{self, Waiver};

/// Turns off the skipping of clusters, so that tests can hold the two ways to one another.
const RENDER_ALL: &str = "KCHECK_RENDER_ALL";

/// What the main thread has, so that no result depends on which thread did the work.
const STACK_BYTES: usize = 8 << 20;

pub struct Settings {
    /// Never freed: the process ends sooner without.
    pub comparison: &'static Comparison,
    pub config: Config,
    /// The base's, if the change edits it.
    pub earlier: Option<Config>,
    repository: Repository,
    host: Host,
    head: Head,
    pub base: Base,
}

impl Settings {
    pub fn of_change(change: &ChangeOptions) -> Result<Self, Error> {
        let mut settings = Self::new(&change.base, &change.head, &change.fleet, &change.builder)?;
        let paths = Paths { root: settings.repository.root(), comparison: settings.comparison };
        let selected = change.paths.iter().map(|given| paths.selection(given));
        let selected: Vec<_> = selected.collect::<Result<_, _>>()?;
        for config in settings.earlier.iter_mut().chain([&mut settings.config]) {
            config.options.paths.clone_from(&selected);
        }
        Ok(settings)
    }

    pub fn of_head(
        head: &HeadOptions,
        fleet: &FleetOptions,
        builder: &BuilderOptions,
    ) -> Result<Self, Error> {
        Self::new(&BaseOptions { all: true, ..BaseOptions::default() }, head, fleet, builder)
    }

    fn new(
        base_options: &BaseOptions,
        head_options: &HeadOptions,
        fleet: &FleetOptions,
        builder: &BuilderOptions,
    ) -> Result<Self, Error> {
        // Where threads are refused, rayon makes do with the one that there is.
        let _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global();

        let repository = Repository::open(head_options.root.as_deref())?;
        let needs_no_git = base_options.all || base_options.base_dir.is_some();
        if let (true, true, Err(refusal)) =
            (needs_no_git, repository.is_in_git(), repository.history())
        {
            output::notice(&format!("Reading the folder without git, since {refusal}"));
        }
        let host = match Host::detect(repository.history().ok()) {
            Err(Error(reason)) if needs_no_git || base_options.base.is_some() => {
                output::notice(&format!("Going on without the CI event: {reason}"));
                Host::default()
            }
            host => host?,
        };
        let head = range::choose_head(&repository, head_options)?;
        let choose =
            || range::choose_base(&repository, &host, &head, base_options, head_options.staged);
        let (comparison, base) = repository.compare(&head, choose)?;
        let comparison = &*Box::leak(Box::new(comparison));

        let paths = Paths { root: repository.root(), comparison };
        let crds = fleet.crds.iter().map(|given| paths.crds(given));
        let crds = crds.collect::<Result<Vec<_>, _>>()?.concat();
        let charts = builder.chart_options(Some(comparison));
        let (hosts, helm) = (charts.hosts.clone(), Helm::new(charts));
        let upstream = repository.upstream(host.names());
        let with_options = |mut config: Config| {
            config.options.crds.extend(crds.iter().cloned());
            config.options.renders_all = super::host::variable(RENDER_ALL).is_some();
            let known = &mut config.options.fleet;
            known.only_clusters = fleet.cluster.iter().map(|at| paths.entry_point(at)).collect();
            known.kube_version = fleet.kube_version.or(known.kube_version);
            known.flux_version = fleet.flux_version.or(known.flux_version);
            known.kustomize_version = builder.kustomize_version.or(known.kustomize_version);
            known.upstream = upstream.clone();
            (known.fetch, known.enable_helm) = (builder.fetch, builder.enable_helm);
            (known.hosts, known.helm) = (hosts.clone(), helm.clone());
            config
        };
        let mut config = with_options(Config::read(&comparison.head)?);
        let configured = std::mem::take(&mut config.options.catalog.catalogs);
        config.options.catalog = catalogs::options(fleet, builder, &paths, &hosts, configured)?;
        let earlier = Config::before_edit(comparison).map(with_options);
        if let Some(earlier) = &earlier {
            config.describe_base(earlier, &comparison.head);
        }
        Ok(Self { comparison, config, earlier, repository, host, head, base })
    }

    /// The waivers in the change's commit messages and in its pull request's description.
    pub fn approvals(&self) -> Result<Vec<Waiver>, Error> {
        let mut messages = self.host.commit_messages.clone();
        if let (Base::Commit(base), Some(range)) = (&self.base, self.range()?) {
            messages.extend(range.messages(base)?);
        }
        let in_commits = messages.iter().map(|text| (text, WaiverSource::CommitMessage));
        let described = self.host.descriptions.iter().map(|text| (text, WaiverSource::PullRequest));
        let found =
            in_commits.chain(described).flat_map(|(text, source)| waiver::in_message(text, source));
        // A commit that is merged cannot be mended, so a bad line in one must not stop the run.
        let mut complaints = std::collections::BTreeSet::new();
        let waivers =
            found.filter_map(|found| found.map_err(|bad| complaints.insert(bad.to_string())).ok());
        let waivers = waivers.collect();
        for complaint in complaints {
            output::notice(&format!("A Kcheck-Allow line has no effect: {complaint}"));
        }
        Ok(waivers)
    }

    /// How to draw a report that goes to a file.
    pub fn report_options(&self) -> Result<report::Options, Error> {
        let link_base = match &self.host.web_files {
            Some(site) => self.range()?.map(|range| {
                let link = format!("{site}{}/{}", range.tip(), self.repository.prefix());
                link.trim_end_matches('/').replace(' ', "%20")
            }),
            None => None,
        };
        let root_prefix = self.repository.prefix();
        let is_before_commit = self.head == Head::Index;
        Ok(report::Options {
            link_base,
            root_prefix,
            is_before_commit,
            diff: self.config.options.diff,
            ..report::Options::default()
        })
    }

    fn range(&self) -> Result<Option<Range<'_>>, Error> {
        let Ok(history) = self.repository.history() else { return Ok(None) };
        Range::up_to(history, &self.host, &self.head)
    }
}
