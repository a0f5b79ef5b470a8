//! The forms that names and other strings must have.

use std::net::{IpAddr, Ipv4Addr};

#[derive(Clone, Copy)]
pub struct Format {
    /// Completes "must be".
    wanted: &'static str,
    test: fn(&str) -> bool,
    longest: usize,
}

impl Format {
    pub const fn new(wanted: &'static str, test: fn(&str) -> bool) -> Self {
        Self { wanted, test, longest: usize::MAX }
    }

    pub const fn up_to(self, longest: usize) -> Self {
        Self { longest, ..self }
    }

    pub const fn wanted(self) -> &'static str {
        self.wanted
    }

    pub fn accepts(self, text: &str) -> bool {
        text.len() <= self.longest && (self.test)(text)
    }

    /// Whether `text` may be the start of a name, which can end in a dash.
    pub fn accepts_prefix(self, text: &str) -> bool {
        match text.strip_suffix('-') {
            Some(stem) if !stem.is_empty() => self.accepts(&format!("{stem}a")),
            _ => self.accepts(text),
        }
    }

    /// Why `text` is refused. `shown` is how the message may quote it, if at all.
    pub fn complaint(self, text: &str, shown: &str) -> String {
        if text.len() > self.longest {
            format!("must be at most {} characters long, not {}", self.longest, text.len())
        } else if shown.is_empty() {
            format!("must be {}", self.wanted)
        } else {
            format!("must be {}, not {shown}", self.wanted)
        }
    }
}

pub const DNS_LABEL: Format = Format::new(
    "lower-case letters, digits and `-`, with a letter or digit at each end",
    is_dns_label,
)
.up_to(63);

pub const DNS_1035_LABEL: Format = Format::new(
    "lower-case letters, digits and `-`, starting with a letter and not ending in `-`",
    |text| is_dns_label(text) && text.as_bytes()[0].is_ascii_lowercase(),
)
.up_to(63);

pub const DNS_SUBDOMAIN: Format = Format::new(
    "lower-case letters, digits, `-` and `.`, with a letter or digit at each end of each part",
    |text| text.split('.').all(is_dns_label),
)
.up_to(253);

/// The form of a label's key.
pub const QUALIFIED_NAME: Format = Format::new(
    "a name of up to 63 letters, digits, `-`, `_` and `.` with a letter or digit at each end, \
     after an optional prefix such as `example.com/`",
    |text| match text.split_once('/') {
        Some((prefix, name)) => DNS_SUBDOMAIN.accepts(prefix) && is_name_part(name),
        None => is_name_part(text),
    },
);

/// A qualified name whose prefix may have capitals.
pub const ANNOTATION_KEY: Format = Format::new(QUALIFIED_NAME.wanted, |text| {
    QUALIFIED_NAME.accepts(text) || QUALIFIED_NAME.accepts(&text.to_ascii_lowercase())
});

pub const LABEL_VALUE: Format =
    Format::new("letters, digits, `-`, `_` and `.`, with a letter or digit at each end", |text| {
        text.is_empty() || is_name_part(text)
    })
    .up_to(63);

/// The loosest form of an object's name.
pub const PATH_SEGMENT: Format =
    Format::new("a name without `/` or `%`, other than `.` and `..`", |text| {
        !matches!(text, "." | "..") && !text.contains(['/', '%'])
    });

pub const PORT_NAME: Format = Format::new(
    "lower-case letters and digits, with at least one letter and only single `-` between them",
    |text| {
        is_dns_label(text) && !text.contains("--") && text.bytes().any(|b| b.is_ascii_lowercase())
    },
)
.up_to(15);

/// The form of a key in a ConfigMap or Secret.
pub const DATA_KEY: Format = Format::new(
    "letters, digits, `-`, `_` and `.`, other than a lone `.` or a leading `..`",
    |text| !matches!(text, "" | ".") && !text.starts_with("..") && text.bytes().all(is_name_byte),
)
.up_to(253);

pub const DOMAIN_PREFIXED_PATH: Format =
    Format::new("a domain and a path, such as `example.com/name`", |text| {
        let in_path = |b: u8| b.is_ascii_alphanumeric() || b"/-._~%!$&'()*+,;=:".contains(&b);
        text.split_once('/').is_some_and(|(domain, path)| {
            DNS_SUBDOMAIN.accepts(domain) && !path.is_empty() && path.bytes().all(in_path)
        })
    });

pub const IP: Format = Format::new("an IP address", |text| parse_ip(text).is_some());

pub const ROUTABLE_IP: Format =
    Format::new("an IP address that is not unspecified, loopback or link-local", |text| {
        let Some(address) = parse_ip(text).map(|address| address.to_canonical()) else {
            return false;
        };
        let is_link_local = match address {
            IpAddr::V4(v4) => v4.is_link_local() || v4.octets().starts_with(&[224, 0, 0]),
            IpAddr::V6(v6) => v6.is_unicast_link_local() || v6.segments()[0] & 0xff0f == 0xff02,
        };
        !(address.is_unspecified() || address.is_loopback() || is_link_local)
    });

pub const CIDR: Format =
    Format::new("an address range such as `10.0.0.0/8`", |text| parse_cidr(text).is_some());

/// Like Kubernetes, this allows leading zeros in an IPv4 address.
pub fn parse_ip(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| {
        let octets: Option<Vec<u8>> = text.split('.').map(parse_digits).collect();
        Some(Ipv4Addr::from(<[u8; 4]>::try_from(octets?).ok()?).into())
    })
}

/// The address and the length of the prefix.
pub fn parse_cidr(text: &str) -> Option<(IpAddr, u8)> {
    let (address, prefix) = text.split_once('/')?;
    let (address, prefix) = (parse_ip(address)?, parse_digits(prefix)?);
    (prefix <= if address.is_ipv4() { 32 } else { 128 }).then_some((address, prefix))
}

/// The first address of the range of this many `bits` that holds `address`.
pub fn network(address: IpAddr, bits: u8) -> IpAddr {
    let mask = !u128::MAX.checked_shr(bits.into()).unwrap_or(0);
    match address {
        IpAddr::V4(v4) => IpAddr::V4((v4.to_bits() & (mask >> 96) as u32).into()),
        IpAddr::V6(v6) => IpAddr::V6((v6.to_bits() & mask).into()),
    }
}

fn parse_digits(text: &str) -> Option<u8> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn is_dns_label(text: &str) -> bool {
    has_plain_ends(text) && text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn is_name_part(text: &str) -> bool {
    text.len() <= 63 && has_plain_ends(text) && text.bytes().all(is_name_byte)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.')
}

fn has_plain_ends(text: &str) -> bool {
    let bytes = text.as_bytes();
    [bytes.first(), bytes.last()].iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric))
}
