use retry_runtime::Classify;

#[derive(Classify)]
enum Error {
    #[classify(transient, after = seconds)]
    Busy { seconds: u64 },
}

fn main() {}
