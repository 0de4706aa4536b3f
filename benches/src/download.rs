//! A 2 GB download from a server on loopback: plain, and through `send_resumable` with 100 cuts.

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use anyhow::{Context, ensure};
use nix::sched::{CpuSet, sched_getcpu, sched_setaffinity};
use nix::sys::resource::UsageWho;
use nix::unistd::Pid;
use retry_runtime::http::RequestExt;
use retry_runtime::{Backoff, Policy, Retry};

use crate::{cpu_time, middle};

const SIZE: usize = 2_000_000_000;
const ROUNDS: usize = 21;
/// Over `send` with the same cuts. A new connection has a cost that no client can avoid.
const MOST_CPU: f64 = 1.05;
/// hyper's own read buffers take half of it.
const MOST_HEAP: u64 = 2 << 20;

/// The file is this, over and over. Its length is prime, so a byte in the wrong place shows.
static PATTERN: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(0);
    (0..1_000_003).map(|_| random.u8(..)).collect()
});

/// The file's bytes from `offset`, up to `end` or the end of the pattern.
fn stretch(offset: usize, end: usize) -> &'static [u8] {
    let rest = &PATTERN[offset % PATTERN.len()..];
    &rest[..rest.len().min(end - offset)]
}

struct Case {
    name: &'static str,
    /// `None` for a plain `send`, and one more with `Range` after each cut.
    retry: Option<Retry>,
    cuts: usize,
    has_etag: bool,
}

fn cases() -> [Case; 6] {
    let case = |name, retry, cuts| Case { name, retry, cuts, has_etag: true };
    let retry = || Retry::new(Policy::new().backoff(Backoff::None));
    let timed = retry().attempt_timeout(Duration::from_secs(30));
    [
        case("`send`", None, 0),
        case("`send_resumable`", Some(retry()), 0),
        case("`send` in a loop that checks nothing", None, 100),
        case("`send_resumable`", Some(retry()), 100),
        case("`send_resumable`, `attempt_timeout`", Some(timed), 100),
        Case { has_etag: false, ..case("`send_resumable`, no validator", Some(retry()), 0) },
    ]
}

fn respond(mut socket: TcpStream, case: &Case) -> io::Result<()> {
    let mut start = 0;
    for line in BufReader::new(&socket).lines() {
        let line = line?;
        if let Some(range) = line.strip_prefix("range: bytes=") {
            start =
                range.split('-').next().unwrap_or_default().parse().map_err(io::Error::other)?;
        } else if line.is_empty() {
            break;
        }
    }
    let status = match start {
        0 => "200 OK".into(),
        _ => format!("206 Partial Content\r\ncontent-range: bytes {start}-{}/{SIZE}", SIZE - 1),
    };
    let (etag, length) = (if case.has_etag { "etag: \"1\"\r\n" } else { "" }, SIZE - start);
    let head = format!("HTTP/1.1 {status}\r\n{etag}content-length: {length}\r\n\r\n");
    socket.write_all(head.as_bytes())?;
    let end = SIZE.min(start + SIZE.div_ceil(case.cuts + 1));
    while start < end {
        let bytes = stretch(start, end);
        socket.write_all(bytes)?;
        start += bytes.len();
    }
    Ok(())
}

/// Downloads the file on this thread, and gives `read` each chunk with its offset.
fn download(case: &Case, mut read: impl FnMut(usize, &[u8])) -> anyhow::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    let script = Case { retry: None, ..*case };
    let server = thread::spawn(move || {
        listener.incoming().take(script.cuts + 1).try_for_each(|socket| respond(socket?, &script))
    });

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let (client, mut offset) = (reqwest::Client::builder().no_proxy().build()?, 0);
        let mut read_all = async |mut response: reqwest::Response| {
            while let Ok(Some(chunk)) = response.chunk().await {
                read(offset, &chunk);
                offset += chunk.len();
            }
            offset
        };
        let mut received = 0;
        if let Some(retry) = &case.retry {
            received = read_all(client.get(&url).send_resumable(retry).await?).await;
        } else {
            for _ in 0..=case.cuts {
                let request = client.get(&url).header("range", format!("bytes={received}-"));
                received = read_all(request.send().await?).await;
            }
        }
        ensure!(received == SIZE, "{}: {received} bytes came", case.name);
        Ok(())
    })?;
    Ok(server.join().ok().context("the server panicked")??)
}

/// Compares every byte, and gives the most heap that the client's thread held.
fn check(case: &Case) -> anyhow::Result<u64> {
    let (mut outcome, mut is_right) = (Ok(()), true);
    let heap = allocation_counter::measure(|| {
        outcome = download(case, |mut offset, mut chunk| {
            while !chunk.is_empty() {
                let expected = stretch(offset, offset + chunk.len());
                is_right &= chunk.starts_with(expected);
                (offset, chunk) = (offset + expected.len(), &chunk[expected.len()..]);
            }
        });
    });
    outcome?;
    ensure!(is_right, "{}: the bytes differ", case.name);
    ensure!(heap.bytes_max <= MOST_HEAP, "{}: it held {} bytes", case.name, heap.bytes_max);
    Ok(heap.bytes_max)
}

/// The server's thread is left out.
fn cpu_seconds(case: &Case) -> anyhow::Result<f64> {
    let before = cpu_time(UsageWho::RUSAGE_THREAD)?;
    download(case, |_, _| {})?;
    Ok(cpu_time(UsageWho::RUSAGE_THREAD)?.saturating_sub(before).as_secs_f64())
}

pub fn table() -> anyhow::Result<String> {
    // The server shares the client's core. A scheduler that moves them changes the cost twofold.
    let on_one_core = thread::spawn(|| {
        let mut core = CpuSet::new();
        core.set(sched_getcpu()?)?;
        sched_setaffinity(Pid::from_raw(0), &core)?;
        compare()
    });
    on_one_core.join().ok().context("the client panicked")?
}

fn compare() -> anyhow::Result<String> {
    LazyLock::force(&PATTERN);
    let cases = cases();
    // The cases take turns, so that each is compared with the others under the same load.
    let round = |_| cases.iter().map(cpu_seconds).collect();
    let rounds: Vec<Vec<f64>> = (0..ROUNDS).map(round).collect::<anyhow::Result<_>>()?;

    let mut table = String::from(
        "| 2 GB | Cuts | CPU ms | Over `send`, not cut | Over `send`, same cuts | Peak heap, MB |\n\
         |---|--:|--:|--:|--:|--:|\n",
    );
    let mut is_within_limit = true;
    for (index, case) in cases.iter().enumerate() {
        let over = |base: usize| middle(rounds.iter().map(|it| it[index] / it[base]).collect());
        let same_cuts = cases.iter().position(|plain| plain.cuts == case.cuts).unwrap_or(index);
        let millis = 1e3 * middle(rounds.iter().map(|round| round[index]).collect());
        let (uncut, cut, heap) = (over(0), over(same_cuts), check(case)? as f64 / 1e6);
        let Case { name, cuts, .. } = case;
        writeln!(table, "| {name} | {cuts} | {millis:.0} | {uncut:.2} | {cut:.2} | {heap:.1} |")?;
        is_within_limit &= !case.has_etag || cut <= MOST_CPU;
    }
    ensure!(is_within_limit, "resuming took over {MOST_CPU} times the CPU time:\n{table}");
    Ok(table)
}
