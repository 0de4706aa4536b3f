use retry_runtime::Classify;

#[derive(Classify)]
enum Error {
    #[classify(transient, after = wait)]
    Busy,
}

fn main() {
    let _ = Error::Busy.classify();
}
