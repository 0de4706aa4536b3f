use retry_runtime::retry;

trait Store {
    #[retry]
    fn get(&self) -> Option<u32>;
}

fn _use(store: &dyn Store) {
    store.get();
}

fn main() {}
