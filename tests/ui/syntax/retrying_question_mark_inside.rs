use retry_runtime::retrying;

fn fetch(url: &str) -> std::io::Result<String> {
    Ok(url.to_owned())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = String::from("here");
    let page = retrying!(fetch(&url)?);
    println!("{}", page.len());
    Ok(())
}
