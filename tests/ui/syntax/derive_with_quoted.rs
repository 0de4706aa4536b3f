use retry_runtime::Classify;

#[derive(Classify)]
#[classify(with = "verdict_of")]
struct Rejected(u16);

fn main() {}
