use retry_runtime::retrying;

async fn fetch(url: &str) -> std::io::Result<String> {
    Ok(url.to_owned())
}

async fn show() -> Result<(), Box<dyn std::error::Error>> {
    let url = String::from("here");
    let page = retrying!(|| fetch(&url).await)?;
    println!("{}", page.len());
    Ok(())
}

fn main() {
    let _ = show();
}
