use retry_runtime::retrying;

fn fetch(url: &str) -> std::io::Result<String> {
    Ok(url.to_owned())
}

fn main() {
    for url in ["", "here"] {
        let page = retrying!(if url.is_empty() { continue } else { fetch(url) });
        println!("{page:?}");
    }
}
