use retry_runtime::{Policy, retrying};

fn fetch(url: &str) -> std::io::Result<String> {
    Ok(url.to_owned())
}

const POLICY: Policy = Policy::new();

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = String::from("here");
    let page = retrying!(POLICY, fetch(&url))?;
    println!("{}", page.len());
    Ok(())
}
