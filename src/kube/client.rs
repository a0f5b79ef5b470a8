//! The ways of sending an object to the API server, which decide some of its answers.

/// How an object is applied. The last two stand for several, where git does not tell which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(clippy::enum_variant_names, reason = "client-side apply is what Kubernetes calls it")]
pub enum Client {
    /// Server-side apply, after a round trip through the kind's Go type.
    Flux,
    /// Server-side apply of the object as written: Helm 4, or Argo CD with `ServerSideApply`.
    ServerSide,
    /// `kubectl apply`: a three-way patch, with the last manifest kept in an annotation.
    Kubectl,
    /// The same, but the server may drop unknown fields: Argo CD's default.
    ClientSide,
    /// Likewise, with the last manifest kept elsewhere: Helm 3.
    Patch,
    /// The whole object takes the place of the live one.
    Replace,
    /// A Helm release, which keeps the method that installed it.
    ServerSideOrPatch,
    #[default]
    Unknown,
}

impl Client {
    /// The clients that this may be, the most lenient last. Nobody replaces without saying so.
    pub(super) fn candidates(&self) -> &[Self] {
        match self {
            Self::ServerSideOrPatch => &[Self::ServerSide, Self::Patch],
            Self::Unknown => &[Self::Flux, Self::ServerSide, Self::Kubectl, Self::ClientSide],
            known => std::slice::from_ref(known),
        }
    }

    pub(super) fn is_server_side(self) -> bool {
        matches!(self, Self::Flux | Self::ServerSide)
    }

    /// Whether it sends a patch, in which a null removes a field.
    pub(super) fn patches(self) -> bool {
        matches!(self, Self::Kubectl | Self::ClientSide | Self::Patch)
    }

    pub(super) fn annotates(self) -> bool {
        matches!(self, Self::Kubectl | Self::ClientSide)
    }

    /// Whether the server refuses an unknown field that reaches it, and does not just drop it.
    pub(super) fn is_strict(self) -> bool {
        self.is_server_side() || self == Self::Kubectl
    }

    /// As the subject of a sentence.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Flux | Self::ServerSide => "server-side apply",
            Self::Kubectl => "`kubectl apply`",
            Self::ClientSide | Self::Patch => "client-side apply",
            Self::Replace => "a replace",
            Self::ServerSideOrPatch | Self::Unknown => "some ways of applying",
        }
    }
}
