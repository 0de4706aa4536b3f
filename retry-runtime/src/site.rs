//! Which retried function, or which `retrying!`, a call belongs to.

use core::any::{TypeId, type_name};

/// A `name` option, or the path of the marker type that the macros declare at the site.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Name(pub &'static str);

impl Name {
    #[cfg_attr(not(any(feature = "metrics", feature = "tracing")), allow(dead_code))]
    pub fn as_str(self) -> &'static str {
        match self.0.strip_suffix("::__RetrySite") {
            Some(path) => path.trim_end_matches("::{{closure}}"),
            None => self.0,
        }
    }
}

/// Calls with equal sites count as calls of one function.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Site {
    pub(crate) marker: TypeId,
    /// Tells apart the destinations of one middleware. It is in no label, since it has no bound.
    pub(crate) destination: u64,
    pub(crate) name: Name,
}

impl Site {
    #[inline]
    pub(crate) fn of<Marker: 'static>() -> Self {
        Self { marker: TypeId::of::<Marker>(), destination: 0, name: Name(type_name::<Marker>()) }
    }
}
