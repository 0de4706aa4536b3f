use retry_runtime::retrying;

fn fetch(url: &str) -> std::io::Result<String> {
    Ok(url.to_owned())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = String::from("here");
    let page: Result<String, std::fmt::Error> = retrying!(fetch(&url));
    let page = page?;
    println!("{}", page.len());
    Ok(())
}
