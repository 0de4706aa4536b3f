use retry_runtime::retrying;

fn fetch(url: &str) -> std::io::Result<String> {
    Ok(url.to_owned())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = String::from("here");
    let page = retrying!(
        when = |error| error.kind() == std::io::ErrorKind::TimedOut,
        on_retry = |error, _| println!("{error:?}"),
        fallback = |error| Ok(error.to_string()),
        Ok(fetch(&url)? + "!")
    )?;
    println!("{}", page.len());
    Ok(())
}
