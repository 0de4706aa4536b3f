//! A real nginx, which `.ci/with-nginx` starts, behind a relay that cuts its replies.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use flate2::{Compression, write::GzEncoder};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::{cause, client, read};

const SIZE: usize = 400_000;
/// Bytes of each reply, head included, that the relay lets through.
const CUT: u64 = 60_000;

fn nginx() -> String {
    std::env::var("RETRY_TEST_NGINX_DOWNLOADS_URL").expect("run under .ci/with-nginx")
}

/// It compresses to a little over half.
fn contents(seed: u64) -> Vec<u8> {
    let mut random = SmallRng::seed_from_u64(seed);
    (0..SIZE).map(|_| random.random_range(b'a'..=b'p')).collect()
}

fn long_ago() -> SystemTime {
    SystemTime::now() - retry_tests::script::secs(3600)
}

/// Replaces the file as a deployment does, by renaming another over it.
fn publish(name: &str, bytes: &[u8], modified: SystemTime) {
    let path = PathBuf::from(std::env::var("RETRY_TEST_NGINX_DIR").unwrap()).join(name);
    let draft = &path.with_extension("draft");
    let mut file = File::create(draft).unwrap();
    file.write_all(bytes).unwrap();
    file.set_modified(modified).unwrap();
    fs::rename(draft, path).unwrap();
}

struct Relay {
    url: String,
    ranges: Arc<Mutex<Vec<String>>>,
}

impl Relay {
    /// Cuts the first `cuts` connections, and runs `at_cut` just before each.
    async fn start(port: u16, cuts: usize, at_cut: impl Fn() + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (ranges, at_cut) = (Arc::<Mutex<Vec<_>>>::default(), Arc::new(at_cut));
        let log = Arc::clone(&ranges);
        tokio::spawn(async move {
            for number in 0..50 {
                let (mut client, _) = listener.accept().await.unwrap();
                let mut head = String::new();
                while !head.ends_with("\r\n\r\n") {
                    head.push(client.read_u8().await.unwrap().into());
                }
                let lowered = head.to_lowercase();
                let range = lowered.lines().find_map(|line| line.strip_prefix("range: "));
                log.lock().unwrap().push(range.unwrap_or_default().to_owned());

                let mut server = TcpStream::connect(nginx().replace("http://", "")).await.unwrap();
                let head = head.replacen("\r\n", "\r\nconnection: close\r\n", 1);
                server.write_all(head.as_bytes()).await.unwrap();
                let at_cut = Arc::clone(&at_cut);
                tokio::spawn(async move {
                    let mut reply = server.take(if number < cuts { CUT } else { u64::MAX });
                    _ = tokio::io::copy(&mut reply, &mut client).await;
                    if reply.limit() == 0 {
                        at_cut();
                    }
                });
            }
        });
        Self { url, ranges }
    }

    async fn cutting(cuts: usize) -> Self {
        Self::start(0, cuts, || ()).await
    }

    fn get(&self, path: &str) -> reqwest::RequestBuilder {
        client().get(format!("{}{path}", self.url))
    }

    /// How many requests it has passed on, and how many of those were for a range.
    fn counts(&self) -> (usize, usize) {
        let ranges = self.ranges.lock().unwrap();
        (ranges.len(), ranges.iter().filter(|range| !range.is_empty()).count())
    }
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn a_file_that_is_cut_every_time_is_finished_by_ranges() {
    publish("cut", &contents(1), long_ago());
    let relay = Relay::cutting(usize::MAX).await;
    assert!(read(relay.get("/plain/cut")).await.unwrap() == contents(1));
    assert_eq!(relay.counts(), (7, 6));
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn an_earlier_runs_partial_file_is_finished_by_the_requests_own_range() {
    publish("partial", &contents(2), long_ago());
    let relay = Relay::cutting(usize::MAX).await;
    let rest = |path| relay.get(path).header("range", "bytes=150000-");
    assert!(read(rest("/plain/partial")).await.unwrap() == contents(2)[150_000..]);

    // nginx ignores the range of what it compresses.
    let compressed = rest("/gzip/partial").header("accept-encoding", "gzip");
    let sent = retry_runtime::http::RequestExt::send_resumable(compressed, crate::AT_ONCE).await;
    assert_eq!(sent.unwrap_err().to_string(), "the download failed: wrong range");
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn a_file_that_nginx_compresses_is_fetched_again_from_the_start() {
    publish("text", &contents(3), long_ago());
    let relay = Relay::cutting(2).await;
    let request = relay.get("/gzip/text").header("accept-encoding", "gzip");
    assert!(read(request).await.unwrap() == contents(3));
    assert_eq!(relay.counts(), (3, 0));
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn a_file_that_is_stored_compressed_is_whole_whether_or_not_the_client_decompresses() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&contents(4)).unwrap();
    let stored = encoder.finish().unwrap();
    publish("stored.gz", &stored, long_ago());

    let relay = Relay::cutting(1).await;
    assert!(read(relay.get("/stored/stored")).await.unwrap() == contents(4));
    let relay = Relay::cutting(2).await;
    let raw = reqwest::Client::builder().no_proxy().no_gzip().build().unwrap();
    assert!(read(raw.get(format!("{}/stored/stored", relay.url))).await.unwrap() == stored);
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn a_file_that_is_cut_behind_a_proxy_is_finished_through_it() {
    publish("proxied", &contents(5), long_ago());
    let port: u16 = nginx().rsplit(':').next().unwrap().parse().unwrap();
    let upstream = Relay::start(port + 1, usize::MAX, || ()).await;
    let body = read(client().get(format!("{}/proxied/proxied", nginx()))).await;
    assert!(body.unwrap() == contents(5));
    assert!(upstream.counts().1 >= 6);
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn a_file_that_is_replaced_is_never_spliced_even_within_the_second_of_its_etag() {
    let now = SystemTime::now();
    for modified in [long_ago(), now] {
        publish("replaced", &contents(6), modified);
        let relay = Relay::start(0, 1, move || publish("replaced", &contents(7), now)).await;
        let error = read(relay.get("/plain/replaced")).await.map(drop).unwrap_err();
        assert!(cause(&error).to_string().ends_with("file changed"), "{error:?}");
    }
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn a_fresh_file_that_is_not_replaced_is_finished_from_the_start() {
    publish("fresh", &contents(8), SystemTime::now());
    let relay = Relay::cutting(2).await;
    assert!(read(relay.get("/plain/fresh")).await.unwrap() == contents(8));
    assert_eq!(relay.counts(), (3, 0));
}
