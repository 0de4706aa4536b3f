use retry_runtime::Classify;

#[derive(Classify)]
#[classify(permanent, throttled)]
struct OutOfCredit;

fn main() {}
