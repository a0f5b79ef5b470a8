use super::*;
use crate::repo::{Files, Origin};
use crate::yaml::{self, Dialect, Entry, Node, Source};

const LAX: Language = Language::ApplicationSet(MissingKey::Passes);
const STRICT: Language = Language::ApplicationSet(MissingKey::Fails);

fn yaml(text: &str) -> Node {
    yaml::load_text(text, Origin::NONE, Dialect::Config).unwrap().remove(0)
}

fn data() -> Node {
    let known = yaml("{name: Web Shop, 'n': 3, tags: [a, b], labels: {z: 1, a: x}, 'off': false}");
    let region = Entry::new("region", Node::string("eu", Origin::NONE));
    known.with("far", unknown("far")).with("cluster", open(vec![region], "cluster"))
}

fn run(text: &str, language: Language) -> Result<Output, Fault> {
    let template =
        Template::parse(Source::detached(text), language).map_err(|error| error.fault)?;
    template.render(&data(), &mut Budget::default()).map_err(|error| error.fault)
}

fn string(text: &str) -> Node {
    run(text, LAX).unwrap_or_else(|fault| panic!("{text}: {fault}")).into_string()
}

#[test]
fn gives_what_go_gives() {
    for (template, expected) in [
        ("{{ .name | lower | replace \" \" \"-\" }}", "web-shop"),
        ("{{ .gone }} {{ .gone.deeper }}", "<no value> <no value>"),
        ("{{ .labels }} {{ .tags }}", "map[a:x z:1] [a b]"),
        ("{{ range $k, $v := .labels }}{{ $k }}={{ $v }},{{ end }}", "a=x,z=1,"),
        ("{{ range .gone }}x{{ else }}none{{ end }}", "none"),
        ("{{ range until 5 }}{{ if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}", "012"),
        ("{{ $x := 1 }}{{ with .tags }}{{ $x = len . }}{{ end }}{{ $x }}", "2"),
        ("{{ .gone | default \"d\" }} {{ or .off .n }} {{ and .off .gone.x }}", "d 3 false"),
        ("{{ dig \"labels\" \"q\" \"d\" . }} {{ index .tags 1 }} {{ hasKey . \"n\" }}", "d b true"),
        ("{{ printf \"%s-%03d\" (first .tags) .n }}", "a-003"),
        ("a {{- .labels | toYaml | nindent 2 }}", "a\n  a: x\n  z: 1"),
        ("{{ toJson .labels }} {{ quote .n }}", "{\"a\":\"x\",\"z\":1} \"3\""),
        ("{{ normalize \"_A_b.c/\" }} {{ slugify 9 \"Feat/big one\" }}", "a-b.c feat-big"),
        ("{{ regexReplaceAll \"^(.)e\" .name \"${1}a\" }}", "Wab Shop"),
        ("{{ (split \"/\" \"a/b\")._1 }} {{ trunc -2 .name }} {{ base \"a/b/\" }}", "b op b"),
        ("{{ define \"t\" }}<{{ . }}>{{ end }}{{ template \"t\" .n }}", "<3>"),
        ("{{ $d := dict }}{{ $_ := set $d \"k\" 1 }}{{ $d.k }}", "1"),
        ("{{ .cluster.region }}", "eu"),
    ] {
        let result = string(template);
        assert_eq!((result.written(), result.is_unknown()), (expected, false), "{template}");
    }
}

#[test]
fn fails_where_go_fails() {
    for (template, language, expected) in [
        ("{{name}}", LAX, "`name` is not a function"),
        ("{{ if false }}{{path.basename}}{{ end }}", LAX, "`path` is not a function"),
        ("{{ .name ", LAX, "does not parse"),
        ("{{ .gone | lower }}", LAX, "`lower` needs a string, and gets no value"),
        ("{{ .name.first }}", LAX, "a string has no field `first`"),
        ("{{ index .tags 2 }}", LAX, "an index within the list"),
        ("{{ .gone | default 1 }}", STRICT, "there is no key `gone`"),
        ("<< inputs.gone >>", Language::ResourceSet, "there is no key `gone`"),
        ("<< .name >>", Language::ResourceSet, "there is no key `name`"),
    ] {
        let message = run(template, language).unwrap_err().to_string();
        assert!(message.contains(expected), "{template}: {message}");
    }
    assert!(run("{{ index . \"gone\" }}{{ dig \"gone\" 1 . }}", STRICT).is_ok());
}

#[test]
fn what_cannot_be_known_is_unknown_and_no_error() {
    for template in [
        "{{ .far.a.b | lower }}",
        "{{ .cluster.zone }}",
        "{{ .name | adler32sum }}",
        "{{ now }}",
        "{{ if .far }}{{ fail \"no\" }}{{ end }}",
        "{{ $x := 1 }}{{ range .cluster }}{{ $x = 2 }}{{ end }}",
        "{{ $_ := set . \"k\" 1 }}{{ .k | lower }}",
    ] {
        assert!(string(template).is_unknown(), "{template}");
    }
    assert_eq!(string("a-{{ .far }}").written(), "a-${far}");
    assert_ne!(string("{{ adler32sum \"a\" }}"), string("{{ adler32sum \"b\" }}"));
}

#[test]
fn refuses_work_past_the_bounds() {
    let doubling: String = (0..40)
        .map(|n| {
            format!(
                "{{{{define \"{n}\"}}}}{0}{0}{{{{end}}}}",
                format!("{{{{template \"{}\"}}}}", n + 1)
            )
        })
        .collect();
    for (template, expected) in [
        ("{{ range 9999999999 }}{{ end }}", Fault::TooMuchWork),
        ("{{ range 9999 }}{{ range 9999 }}{{ end }}{{ end }}", Fault::TooMuchWork),
        ("{{ repeat 9999999999 \"ab\" }}", Fault::TooMuchWork),
        ("{{ nindent 9999999999 \"ab\" }}", Fault::TooMuchWork),
        ("{{ $s := \"ab\" }}{{ range 99 }}{{ $s = cat $s $s }}{{ end }}", Fault::TooMuchWork),
        ("{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}", Fault::TooMuchWork),
        ("{{ $l := list }}{{ range 999 }}{{ $l = list $l }}{{ end }}", Fault::TooDeep),
        ("{{ define \"t\" }}{{ template \"t\" }}{{ end }}{{ template \"t\" }}", Fault::TooDeep),
        (
            &format!("{doubling}{{{{define \"40\"}}}}x{{{{end}}}}{{{{template \"0\"}}}}"),
            Fault::TooMuchWork,
        ),
    ] {
        assert_eq!(run(template, LAX).unwrap_err(), expected, "{template}");
    }
}

#[test]
fn documents_with_an_undecided_branch_are_left_out() {
    let text = "a: {b: << inputs.far >>-x}\n---\nc: 1\n<<- if inputs.far >>\nd: 2\n<<- end >>\n---\ne: 3\n";
    let output = run(text, Language::ResourceSet).unwrap();
    let documents = output.into_documents(Dialect::Config).unwrap();
    assert_eq!(documents.known, [yaml("a: {b: '${far}-x'}"), yaml("e: 3")]);
    assert!(documents.known[0].at(&["a", "b"]).unwrap().is_unknown());
    assert!(documents.unknown.is_some());
}

#[test]
fn results_and_errors_point_at_the_template_or_the_input() {
    let files = Files::default();
    let text = "input: {team: shop, size: 2}\ntext: |\n  name: << inputs.team | lower >>\n  \
        << if true ->>\n  fixed: word\n  <<- end >>\ntree:\n  replicas: << inputs.size >>\n  \
        note: 'a: << inputs.size >>'\nbad: |\n  a: 1\n  b: << inputs.teem >>\n";
    let file = files.add("set.yaml", text.into());
    let set = yaml::load(&file, Dialect::Config).unwrap().remove(0);
    let (input, budget) = (set.get("input").unwrap(), &mut Budget::default());
    let template = |key| {
        let node = set.get(key).unwrap();
        let source = Source::inline(node.written(), node.origin, &files);
        Template::parse(source, Language::ResourceSet).unwrap()
    };
    let output = template("text").render(input, budget).unwrap();
    let document = output.into_documents(Dialect::Config).unwrap().known.remove(0);
    assert_eq!(&text[document.get("name").unwrap().origin.range()], "shop");
    assert_eq!(&text[document.origin_at(&["fixed"]).unwrap().range()], "fixed: word");

    let error = template("bad").render(input, budget).unwrap_err();
    assert_eq!(error.fault, Fault::NoKey { key: "teem".into(), nearest: Some("team".into()) });
    assert_eq!(&text[error.origin.range()], "inputs.teem");

    let tree = Tree::parse(set.get("tree").unwrap(), Language::ResourceSet, &files).unwrap();
    assert_eq!(tree.render(input, budget).unwrap(), yaml("{replicas: 2, note: 'a: 2'}"));
}

#[test]
fn what_is_made_of_a_secret_is_secret() {
    let mut data = yaml("{token: abc}");
    data.edit_scalars(&|_| true, &|scalar| scalar.secret = true);
    let template = Template::parse(Source::detached("x{{ .token | upper }}"), LAX).unwrap();
    let result = template.render(&data, &mut Budget::default()).unwrap().into_string();
    assert!(result.as_scalar().unwrap().secret);
}
