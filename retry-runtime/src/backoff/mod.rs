//! How long to wait: schedules, their jitter, and the policy that chooses one.

pub(crate) mod curve;
mod delays;
pub(crate) mod names;
pub(crate) mod policy;
pub(crate) mod random;

pub use curve::Backoff;
pub use delays::Delays;
pub use names::ParseBackoffError;
pub use policy::Policy;
pub use random::seed_jitter;
