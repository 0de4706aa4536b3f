use retry_runtime::retrying;

fn fetch(url: &str) -> std::io::Result<String> {
    Ok(url.to_owned())
}

fn show(url: String) -> impl Future<Output = std::io::Result<usize>> {
    retrying!(async move { Ok(fetch(&url)?.len()) })
}

fn main() {
    let _ = show(String::new());
}
