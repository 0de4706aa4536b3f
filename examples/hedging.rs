//! A read that asks a second replica when the first is slow.
//!
//!     cargo run --example hedging

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use retry_runtime::{Hedge, TransientError, retry};

static HEDGE: Hedge = Hedge::after(Duration::from_millis(50));

/// Each replica's name, and how many milliseconds it takes.
const REPLICAS: [(&str, u64); 3] = [("near", 5), ("stalled", 5000), ("far", 20)];

struct Store {
    turn: AtomicUsize,
}

impl Store {
    #[retry(on = TransientError, hedge = HEDGE)]
    async fn get(&self, key: &str) -> io::Result<String> {
        let (replica, millis) = REPLICAS[self.turn.fetch_add(1, Relaxed) % REPLICAS.len()];
        println!("asking {replica} for {key}");
        tokio::time::sleep(Duration::from_millis(millis)).await;
        Ok(format!("{key} from {replica}"))
    }
}

#[tokio::main]
async fn main() -> io::Result<()> {
    let store = Store { turn: AtomicUsize::new(0) };
    for key in ["a", "b"] {
        let began = Instant::now();
        println!("=> {} in {:.0?}", store.get(key).await?, began.elapsed());
    }
    Ok(())
}
