//! What the operators of `${...}` do to a value. They are close to bash's, but follow Flux.

use regex::RegexBuilder;

#[derive(Clone, Copy)]
pub enum End {
    Start,
    Finish,
}

/// `None` for a run of `^` and `,` that is no operator.
pub fn recase(value: &str, operator: &str) -> Option<String> {
    let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    Some(match operator {
        "^" => first.to_uppercase() + rest,
        "," => first.to_lowercase() + rest,
        "^^" => value.to_uppercase(),
        ",," => value.to_lowercase(),
        "" | "^," | ",^" => value.into(),
        _ => return None,
    })
}

/// Counts bytes. An argument that is no number leaves the value whole.
pub fn substring(value: &str, offset: &str, length: Option<&str>) -> Result<String, String> {
    let (Ok(offset), Ok(length)) =
        (offset.parse::<isize>(), length.map(str::parse::<isize>).transpose())
    else {
        return Ok(value.into());
    };
    let start =
        usize::try_from(offset).unwrap_or_else(|_| value.len().saturating_add_signed(offset));
    let rest = value.as_bytes().get(start..).unwrap_or_default();
    let length =
        length.map_or(Ok(rest.len()), usize::try_from).map_err(|_| "has a negative length")?;
    Ok(String::from_utf8_lossy(&rest[..length.min(rest.len())]).into())
}

/// Removes what a shell pattern matches at one end. Flux reverses both texts for the far end, so
/// that a class or an escape in such a pattern is read backwards.
pub fn trim(value: &str, pattern: &str, end: End, longest: bool) -> String {
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    match end {
        End::Start => trim_start(value, pattern, longest).into(),
        End::Finish => reversed(trim_start(&reversed(value), &reversed(pattern), longest)),
    }
}

fn trim_start<'a>(value: &'a str, pattern: &str, longest: bool) -> &'a str {
    let (mut expression, mut in_class) = (String::from("^"), false);
    let literal = |char: char| regex::escape(char.encode_utf8(&mut [0; 4]));
    let mut chars = pattern.chars();
    while let Some(char) = chars.next() {
        expression += &match char {
            '\\' => match chars.next() {
                Some(escaped) => literal(escaped),
                None => return value,
            },
            '[' | ']' if in_class == (char == ']') => {
                in_class = !in_class;
                char.into()
            }
            '^' | '-' if in_class => char.into(),
            '*' if !in_class => if longest { ".*" } else { ".*?" }.into(),
            '?' if !in_class => ".".into(),
            _ => literal(char),
        };
    }
    let regex =
        RegexBuilder::new(&expression).dot_matches_new_line(true).size_limit(1 << 20).build();
    let found = regex.ok().and_then(|regex| regex.find(value));
    // Flux never tries the empty start, so the shortest match of `*` is one character.
    found.map_or(value, |found| &value[value.ceil_char_boundary(found.end().max(1))..])
}

/// `old` is literal text here, not a pattern.
pub fn replace(value: &str, operator: &str, old: &str, new: Option<&str>) -> String {
    let anchored = match (operator, new) {
        ("/", _) => return value.replacen(old, new.unwrap_or_default(), 1),
        ("//", _) => return value.replace(old, new.unwrap_or_default()),
        ("/#", Some(new)) => value.strip_prefix(old).map(|rest| [new, rest].concat()),
        ("/%", Some(new)) => value.strip_suffix(old).map(|rest| [rest, new].concat()),
        _ => None,
    };
    anchored.unwrap_or_else(|| value.into())
}
