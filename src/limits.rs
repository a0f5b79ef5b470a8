//! Bounds on untrusted input, all far above real use. `docs/limits.md` states them for users.

/// The size of one file.
pub const FILE_BYTES: u64 = 32 << 20;

/// Symbolic links followed in one path.
pub const LINK_HOPS: usize = 40;

/// Lists and maps inside one another, in a file or after patching.
pub const NESTING: usize = 128;

/// Values that the aliases of one file expand to. Every 64 bytes of text count as one more.
pub const ALIAS_VALUES: usize = 1_000_000;

/// Faults, and dropped fields, reported for one object.
pub const FAULTS_PER_OBJECT: usize = 100;

/// The commits of one pull request or merge queue that are searched for waivers in a shallow clone.
pub const EVENT_COMMITS: usize = 250;

/// Steps spent on one object by its CRD's schema and rules: values visited, operators applied, and
/// bytes built or matched. Past it, the rest of the object is not checked.
pub const SCHEMA_STEPS: usize = 2_000_000;

/// The size of a published schema, and the values in it once its references are followed.
pub const SCHEMA_BYTES: u64 = 8 << 20;
pub const SCHEMA_VALUES: usize = 500_000;

/// Schemas that one run downloads, and the time for each.
pub const SCHEMA_DOWNLOADS: usize = 300;
pub const SCHEMA_SECONDS: u64 = 15;

/// The length of one CEL expression, and how deeply it nests. Past either, it is not checked.
pub const CEL_SOURCE_BYTES: usize = 100_000;
pub const CEL_DEPTH: usize = 100;

/// The length of a CRD's regular expression, and its compiled size. Past either, it is not checked.
pub const PATTERN_SOURCE_BYTES: usize = 16 << 10;
pub const PATTERN_PROGRAM_BYTES: usize = 1 << 20;

/// Kustomizations that include one another.
pub const INCLUDE_DEPTH: usize = 64;

/// Files and folders that one build names. What is included twice counts twice.
pub const BUILD_READS: usize = 500_000;

/// Objects in one build.
pub const BUILD_OBJECTS: usize = 200_000;

/// Values that one build reads, copies or generates. Every 64 bytes of text count as one more.
pub const BUILD_VALUES: usize = 10_000_000;

/// Items of a patched list that has two merge keys, or keys that repeat or are missing.
pub const IRREGULAR_LIST_ITEMS: usize = 2_000;

/// The compiled size of one regular expression in a kustomization.
pub const PATTERN_BYTES: usize = 256 << 10;

/// Regular expressions in one file that use more than `.`, `.*` and `|`.
pub const PATTERNS: usize = 2_000;

/// Field specs for one transformer, or for references to one type.
pub const FIELD_SPECS: usize = 2_000;

/// Folders inside one another below a `spec.path` that has no kustomization.
pub const FOLDER_DEPTH: usize = 100;

/// Objects in all the builds of one snapshot.
pub const FLEET_OBJECTS: usize = 500_000;

/// Units in one cluster.
pub const CLUSTER_UNITS: usize = 100_000;

/// Units that apply one another in a chain.
pub const UNIT_DEPTH: usize = 64;

/// Walks of one cluster in search of sources and variables that later units supply.
pub const CLUSTER_WALKS: usize = 8;

/// The inputs of a ResourceSet under `Permute`, times its providers.
pub const PERMUTED_VALUES: usize = 200_000;

/// The new clusters that are compared with one whose folder is gone, to see whether it has moved.
pub const MOVE_CANDIDATES: usize = 64;

/// Steps that one set spends on its generators and templates: words evaluated, values made, and
/// 16 bytes of text written.
pub const TEMPLATE_STEPS: usize = 5_000_000;

/// Results of one generator, and Applications of one set.
pub const SET_APPLICATIONS: usize = 20_000;

/// `${...}` expressions inside one another.
pub const VARIABLE_NESTING: usize = 64;

/// The size of one value after substitution, and what substitution adds to one build.
pub const SUBSTITUTED_BYTES: usize = 4 << 20;

/// One run of `git`, `curl` or `helm`, under `--fetch` and `--enable-helm`.
pub const PROGRAM_SECONDS: u64 = 120;

/// One run of `helm pull`. A host that passes it is not asked again.
pub const PULL_SECONDS: u64 = 60;

/// The memory that one such run holds.
pub const PROGRAM_MEMORY_BYTES: u64 = 2 << 30;

/// One chart with its subcharts, unpacked.
pub const CHART_BYTES: usize = 100 << 20;
pub const CHART_FILES: usize = 20_000;
pub const CHART_DEPTH: usize = 10;
