use retry_runtime::retry;

#[retry]
fn ping() {}

fn main() {
    ping();
}
