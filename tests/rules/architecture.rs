//! Holds the source to what `docs/architecture.md` says of it.

use regex::Regex;

use crate::tree::Tree;

/// The rules on what only Flux does, which may therefore name it.
const OF_FLUX_ALONE: [&str; 5] = [
    "rules/build/undefined_variable.rs",
    "rules/change/release_reinstall.rs",
    "rules/spec/malformed_spec.rs",
    "rules/spec/null_list.rs",
    "rules/spec/undecrypted_secret.rs",
];

/// Each file of the product, without the tests at its end.
fn sources() -> impl Iterator<Item = (String, String)> {
    let files = Tree::read("src").0.into_iter();
    files
        .filter(|(file, _)| file.ends_with(".rs") && !file.contains("tests"))
        .map(|(file, text)| (file, text.split("\n#[cfg(test)]\nmod tests {").take(1).collect()))
}

/// The imports of `text`, which is in `module`, that point down the list of `order`.
fn upward_imports<'a>(order: &[&str], module: &str, text: &'a str) -> Vec<&'a str> {
    let rank = |module: &str| order.iter().position(|known| *known == module);
    let path = Regex::new(r"\bcrate::(?:\{([^;]*)\};|(\w+))").unwrap();
    let named = path.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2)));
    let words = named.flat_map(|list| list.as_str().split([',', ' ', '\n', ':']));
    words.filter(|imported| rank(imported) > rank(module)).collect()
}

#[test]
fn imports_point_up_the_list_of_modules() {
    let declarations = &Tree::read("src").0["lib.rs"];
    let lines = declarations.lines().map(|line| line.trim_start_matches("pub "));
    let order: Vec<_> = lines.filter_map(|at| at.strip_prefix("mod ")?.strip_suffix(';')).collect();

    let seeded = "use crate::deploy::flux; use crate::{cli::main, text};";
    assert_eq!(upward_imports(&order, "plan", seeded), ["deploy", "cli"]);
    assert_eq!(upward_imports(&order, "rules", seeded), ["deploy", "cli"]);

    for (file, text) in sources().filter(|(file, _)| file != "lib.rs" && file != "main.rs") {
        let module = file.split(['/', '.']).next().unwrap();
        assert!(order.contains(&module), "lib.rs does not declare `{module}`");
        assert_eq!(upward_imports(&order, module, &text), [""; 0], "in {file}");
        let may_deploy = ["deploy", "analysis", "fuzzing"].contains(&module);
        assert!(may_deploy || !text.contains("crate::deploy"), "{file} goes around `analysis`");
    }
}

#[test]
fn the_plan_and_shared_rules_name_no_deployer() {
    let deployer = Regex::new(r"Flux|Argo|fluxcd\.io|argoproj\.io").unwrap();
    for (file, text) in sources() {
        if (file.starts_with("plan/") || file.starts_with("rules/"))
            && !OF_FLUX_ALONE.contains(&file.as_str())
        {
            let mut code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let naming = code.find(|line| deployer.is_match(line));
            assert_eq!(naming, None, "{file} should take these words from `unit.words`");
        }
    }
}
