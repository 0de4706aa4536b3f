//! The life of one call. It is not generic, so it is compiled once, here.
//!
//! The macros and the middleware all drive a [`Call`] through the same loop:
//!
//! ```text
//! let mut call = Call::new(SETTINGS);
//! loop {
//!     (&mut call).await;                          takes the wait that is due, and asks the guards
//!     match BODY {
//!         Ok(value) => { call.succeed(); return Ok(value) }
//!         Err(error) => {
//!             if call.decide(POLICY, JUDGEMENT) { ON_RETRY }
//!             if call.stops() { return Err(error) }
//!         }
//!     }
//! }
//! ```
//!
//! | File | Holds |
//! |---|---|
//! | `call` | The steps of that loop |
//! | `begin` | Whether an attempt may run |
//! | `decide` | The reasons to stop, in the order in which they apply |
//! | `watch`, `timeouts`, `race`, `steps` | A body that cannot simply run: watched for writes, with a time limit, hedged, in steps |
//! | `settings`, `history` | What a call is given, and what it remembers after a failure |
//! | `waits`, `pause` | How long the next wait is, and taking it |
//! | `faults` | With `test-util`, the failures that a test injects |
//! | `turn` | Waiting for a pacer, and telling it the answers |
#![cfg_attr(
    not(feature = "std"),
    expect(clippy::trivially_copy_pass_by_ref, reason = "`Guards` is empty only without `std`")
)]

mod attempt;
mod begin;
mod call;
mod decide;
mod ending;
#[cfg(feature = "test-util")]
mod faults;
#[cfg_attr(not(feature = "std"), path = "guards_absent.rs")]
mod guards;
mod history;
mod judgement;
mod pause;
#[cfg(feature = "std")]
mod race;
mod settings;
#[cfg(all(feature = "_reqwest", not(target_family = "wasm")))]
mod steps;
#[cfg(feature = "std")]
mod timeouts;
#[cfg(feature = "std")]
mod turn;
mod waits;
mod watch;

pub use attempt::Attempt;
pub use call::Call;
pub use ending::Ending;
pub use judgement::{Judgement, Match};
#[cfg(feature = "std")]
pub(crate) use race::Copies;
pub use settings::Settings;
#[cfg(all(feature = "_reqwest", not(target_family = "wasm")))]
pub(crate) use steps::Steps;
pub use waits::Plan;
