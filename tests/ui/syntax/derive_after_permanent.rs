use retry_runtime::Classify;

#[derive(Classify)]
enum Error {
    #[classify(permanent, after = 0)]
    Busy,
}

fn main() {
    let _ = Error::Busy.classify();
}
