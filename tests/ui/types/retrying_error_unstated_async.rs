use retry_runtime::retrying;

async fn fetch(url: &str) -> std::io::Result<String> {
    Ok(url.to_owned())
}

async fn show() -> Result<(), Box<dyn std::error::Error>> {
    let url = String::from("here");
    let page = retrying!(attempt_timeout = "1s", {
        let next = fetch(&url).await?;
        Ok(fetch(&next).await?)
    })
    .unwrap();
    println!("{}", page.len());
    Ok(())
}

fn main() {
    let _ = show();
}
