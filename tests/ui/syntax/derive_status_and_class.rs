use retry_runtime::Classify;

#[derive(Classify)]
#[classify(transient, status = 0)]
struct Rejected(u16);

fn main() {}
