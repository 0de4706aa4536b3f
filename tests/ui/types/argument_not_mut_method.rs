use retry_runtime::retry;

struct Batch(Vec<u32>);

impl Batch {
    fn take_all(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.0)
    }
}

#[retry]
async fn send(batch: Batch) -> Option<Vec<u32>> {
    Some(batch.take_all())
}

fn main() {
    let _ = send(Batch(vec![]));
}
