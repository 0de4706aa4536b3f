use retry_runtime::Classify;

#[derive(Classify)]
struct Busy {
    #[classify(after)]
    wait: std::time::Duration,
}

fn main() {}
