use retry_runtime::retry;

struct Cache(Vec<u32>);

impl Cache {
    #[retry]
    fn last(&mut self) -> Option<&mut u32> {
        self.0.last_mut()
    }
}

fn main() {
    Cache(vec![]).last();
}
