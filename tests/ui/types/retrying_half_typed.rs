use retry_runtime::retrying;

fn length(name: &str) -> Option<usize> {
    retrying!(max_attempts = 2, {
        let length = name.len() +;
        Some(length)
    })
}

fn main() {
    let _ = length;
}
