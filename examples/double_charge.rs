//! A sweep finds a payment that can be taken twice, and passes once it has an idempotency key.
//!
//!     cargo run --example double_charge

use std::cell::RefCell;
use std::io;

use retry_runtime::test_util::{Report, sweep};
use retry_runtime::{TransientError, Uuid, retry};

#[retry(on = TransientError)]
fn charge(bank: &Bank, cents: u64) -> io::Result<()> {
    bank.debit(cents, None)
}

#[retry(on = TransientError, attempt = attempt)]
fn charge_with_key(bank: &Bank, cents: u64) -> io::Result<()> {
    bank.debit(cents, Some(attempt.call_id()))
}

/// The whole test. The bank is never told to fail.
fn charges_at_most_once(pay: fn(&Bank, u64) -> io::Result<()>) -> Report {
    sweep(|time| {
        let bank = Bank::default();
        let _ = time.run(|| pay(&bank, 1999));
        assert!(bank.total() <= 1999, "the customer paid {} cents", bank.total());
    })
}

fn main() {
    println!("without a key:");
    let found = std::panic::catch_unwind(|| charges_at_most_once(charge));
    assert!(found.is_err(), "the sweep missed the double charge");

    println!("\nwith a key:\n{}", charges_at_most_once(charge_with_key));
}

#[derive(Default)]
struct Bank(RefCell<Vec<(u64, Option<Uuid>)>>);

impl Bank {
    /// Takes the money, unless it has seen the key.
    fn debit(&self, cents: u64, key: Option<Uuid>) -> io::Result<()> {
        if cents == 0 {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let mut debits = self.0.borrow_mut();
        if key.is_none() || debits.iter().all(|(_, seen)| *seen != key) {
            debits.push((cents, key));
        }
        Ok(())
    }

    fn total(&self) -> u64 {
        self.0.borrow().iter().map(|(cents, _)| cents).sum()
    }
}
