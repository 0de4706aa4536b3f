use retry_runtime::Classify;

#[derive(Classify)]
#[classify(throttled)]
enum ApiError {
    Slow,
}

fn main() {}
