//! A running client takes a new policy from a file, and keeps the old one if the file is wrong.
//!
//!     cargo run --example live_policy --features config
//!
//! Given the path of a TOML, JSON or YAML file, it prints the policy in that file instead.

use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::{env, fs, io};

use anyhow::Context;
use retry_runtime::{Retry, retry};

struct Client {
    address: SocketAddr,
    retry: Retry,
}

impl Client {
    /// A call keeps the settings that it began with.
    #[retry(with = self.retry)]
    fn connect(&self) -> io::Result<TcpStream> {
        TcpStream::connect(self.address)
    }

    /// Call this on a signal, on a timer, or from a file watcher.
    fn reload(&self, path: &Path) -> anyhow::Result<()> {
        self.retry.reload(load(path)?);
        Ok(())
    }
}

fn load(path: &Path) -> anyhow::Result<Retry> {
    let text = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
    Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("json") => serde_json::from_str(&text)?,
        Some("yaml" | "yml") => serde_yaml_ng::from_str(&text)?,
        _ => toml::from_str(&text)?,
    })
}

fn main() -> anyhow::Result<()> {
    if let Some(path) = env::args_os().nth(1) {
        println!("{:#?}", load(path.as_ref())?);
        return Ok(());
    }
    tracing_subscriber::fmt().without_time().init();
    let (_not_listening, address) = retry_tests::script::refusing_address()?;
    let client = Client { address, retry: Retry::default() };
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("retry.toml");

    for edit in [
        "max_attempts = 2",
        "max_attempts = 4\nbackoff = \"Linear\"\nbase_delay = \"20ms\"",
        "base_delay = 20",
    ] {
        println!("\nretry.toml now says:\n{edit}");
        fs::write(&path, edit)?;
        if let Err(error) = client.reload(&path) {
            println!("keeping the old policy: {error}");
        }
        println!("=> {}", client.connect().unwrap_err());
    }
    Ok(())
}
