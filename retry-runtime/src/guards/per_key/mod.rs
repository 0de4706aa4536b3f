//! A guard for each host, tenant or shard.

mod key;
mod table;

use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use table::Table;

/// Keeps a guard for each key, so that one dead host does not open the breaker or empty the budget
/// of another.
///
/// It holds at most [`max_keys`](Self::max_keys) guards, and only a hash of each key. Clones share
/// their guards.
///
/// ```
/// use retry_runtime::{BreakerState, CircuitBreaker, PerKey, retry};
/// use std::{io, time::Duration};
///
/// static BREAKERS: PerKey<CircuitBreaker> =
///     PerKey::new(|| CircuitBreaker::consecutive(1, Duration::from_secs(30)));
///
/// #[retry(breaker = BREAKERS.get(host), backoff = "none")]
/// fn ping(host: &str) -> io::Result<()> {
///     if host == "dead" { Err(io::ErrorKind::ConnectionRefused.into()) } else { Ok(()) }
/// }
///
/// assert!(ping("dead").is_err() && ping("alive").is_ok());
/// assert_eq!(BREAKERS.get("dead").state(), BreakerState::Open);
/// ```
pub struct PerKey<Guard> {
    factory: Factory<Guard>,
    max_keys: usize,
    table: OnceLock<Arc<Table<Guard>>>,
}

enum Factory<Guard> {
    Constant(fn() -> Guard),
    Capturing(Arc<dyn Fn() -> Guard + Send + Sync>),
}

/// A guard that a [`PerKey`] can hold, for code that is generic over them. Only this crate can
/// implement it.
#[diagnostic::on_unimplemented(
    message = "a `PerKey` holds a `CircuitBreaker`, `Budget`, `Bulkhead`, `Pacer` or `Hedge`, not a `{Self}`"
)]
pub trait Keyed: Clone + fmt::Debug + Send + Sync + 'static {
    /// A guard with the same settings, and a state of its own.
    #[doc(hidden)]
    fn unused_twin(&self) -> Self;

    /// It runs under the table's lock, so it must send no event.
    #[doc(hidden)]
    fn concern(&self) -> Concern;
}

/// How much would be lost by forgetting a guard. It is not exported, which seals [`Keyed`].
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Concern {
    Healthy,
    Strained,
    Refusing,
    InUse,
}

impl<Guard: Keyed> PerKey<Guard> {
    /// Calls `make` for each new key.
    #[must_use]
    pub const fn new(make: fn() -> Guard) -> Self {
        Self::with(Factory::Constant(make))
    }

    /// Like [`new`](Self::new), for a closure that captures settings. Each key gets a state of its
    /// own even if the closure clones one guard, such as one read from a policy file.
    #[must_use]
    pub fn from_fn(make: impl Fn() -> Guard + Send + Sync + 'static) -> Self {
        Self::with(Factory::Capturing(Arc::new(make)))
    }

    const fn with(factory: Factory<Guard>) -> Self {
        Self { factory, max_keys: 10_000, table: OnceLock::new() }
    }

    /// Sets how many guards it may hold, which is 10,000 by default. 0 acts as 1.
    ///
    /// A new key that finds it full makes it forget an eighth of them: healthy ones first, then
    /// those that are part-drained or due a probe, then open or empty ones, and last those that a
    /// call is using. Among equals, the longest unused goes first.
    #[must_use]
    pub const fn max_keys(mut self, limit: usize) -> Self {
        self.max_keys = if limit == 0 { 1 } else { limit };
        self
    }

    /// The guard for `key`, made now if there is none.
    ///
    /// Keys are the same if they hash the same, as a `&str` and a `String` do. A tuple such as
    /// `(host, port)` is a key too. An integer counts by its value, so `80` and `80_u16` are one key,
    /// except in an array or a slice.
    pub fn get(&self, key: impl Hash) -> Arc<Guard> {
        let (table, hash) = (self.table(), key::hash(key));
        table.find(hash).unwrap_or_else(|| table.insert(hash, self.make(), self.max_keys))
    }

    /// How many guards it holds now.
    #[must_use]
    pub fn key_count(&self) -> usize {
        self.table.get().map_or(0, |table| table.len())
    }

    fn make(&self) -> Guard {
        let model = match &self.factory {
            Factory::Constant(make) => make(),
            Factory::Capturing(make) => make(),
        };
        // A clone would share its state with every other key's.
        model.unused_twin()
    }

    fn table(&self) -> &Arc<Table<Guard>> {
        self.table.get_or_init(|| Arc::new(Table::new()))
    }
}

/// Gives each key a guard with the same settings.
impl<Guard: Keyed> From<Guard> for PerKey<Guard> {
    fn from(model: Guard) -> Self {
        Self::from_fn(move || model.unused_twin())
    }
}

impl<Guard: Keyed> Clone for PerKey<Guard> {
    fn clone(&self) -> Self {
        let factory = match &self.factory {
            Factory::Constant(make) => Factory::Constant(*make),
            Factory::Capturing(make) => Factory::Capturing(Arc::clone(make)),
        };
        Self { factory, max_keys: self.max_keys, table: Arc::clone(self.table()).into() }
    }
}

impl<Guard: Keyed> fmt::Debug for PerKey<Guard> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("PerKey")
            .field("max_keys", &self.max_keys)
            .field("key_count", &self.key_count())
            .finish_non_exhaustive()
    }
}
