//! CertificateSigningRequest.

use super::toolkit::formats::{DNS_LABEL, DNS_SUBDOMAIN, PATH_SEGMENT};
use super::toolkit::{Field, Fill, Format, Kind};
use crate::go::decode_base64;
use crate::yaml::Node;

pub const KINDS: &[Kind] =
    &[Kind::new("CertificateSigningRequest").named(PATH_SEGMENT).check(check).carry(carry)];

/// By its armour alone.
const REQUEST: Format = Format::new("a certificate request in PEM form, in base64", |text| {
    let armour = b"-----BEGIN CERTIFICATE REQUEST-----";
    decode_base64(text).is_some_and(|pem| memchr::memmem::find(&pem, armour).is_some())
});

const SIGNER: Format = Format::new("a domain and a name, such as `example.com/signer`", |text| {
    text.split_once('/').is_some_and(|(domain, name)| {
        domain.contains('.')
            && domain.split('.').all(|label| DNS_LABEL.accepts(label))
            && name.split('.').all(|part| DNS_SUBDOMAIN.accepts(part))
    })
});

#[rustfmt::skip]
const USAGES: &[&str] = &[
    "any", "cert sign", "client auth", "code signing", "content commitment", "crl sign",
    "data encipherment", "decipher only", "digital signature", "email protection", "encipher only",
    "ipsec end system", "ipsec tunnel", "ipsec user", "key agreement", "key encipherment",
    "microsoft sgc", "netscape sgc", "ocsp signing", "s/mime", "server auth", "signing",
    "timestamping",
];

fn check(request: Field) {
    let spec = request.get("spec");
    spec.get("request").required().format(REQUEST);
    let signer = spec.get("signerName").required().format(SIGNER);
    if signer.is("kubernetes.io/legacy-unknown") {
        signer.fail("names a signer that this API version does not allow");
    }
    spec.get("expirationSeconds").at_least(600);
    for usage in spec.get("usages").required().distinct().items() {
        usage.one_of(USAGES);
    }
}

/// The server ignores every change to a request.
fn carry(new: &mut Node, live: &Node) {
    if let Some(spec) = live.get("spec") {
        new.set("spec", spec.clone());
    }
}
