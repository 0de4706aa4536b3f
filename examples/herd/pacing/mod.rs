//! A bulk job under a rate limit. `service` has the calls of a service, which come when they will.

mod aws;
mod server;
pub mod service;
pub mod settings;
pub mod tables;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::time::Duration;

use aws::AdaptiveRate;
use futures::future::join_all;
use futures::{StreamExt, stream};
use retry_runtime::{Pacer, TransientError, retry};
use server::{Connection, Failure, Server};
use settings::Setting;
use tokio::time::{Instant, sleep};

#[derive(Clone, Copy)]
pub enum Client {
    Plain,
    Aws,
    Paced,
}

pub const CLIENTS: [Client; 3] = [Client::Plain, Client::Aws, Client::Paced];

impl Client {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "No pacer",
            Self::Aws => "The AWS SDK's adaptive rule",
            Self::Paced => "`Pacer::new()`",
        }
    }
}

#[retry(max_attempts = connection.attempts(), on = TransientError, pacer = pacer)]
async fn job(
    connection: &Connection<'_>,
    pacer: Option<&Pacer>,
    aws: Option<&AdaptiveRate>,
) -> Result<(), Failure> {
    let Some(aws) = aws else { return connection.call(pacer).await };
    aws.acquire().await;
    let reply = connection.call(pacer).await;
    aws.update(reply.is_err());
    reply
}

/// What one process did. The times are in seconds.
pub struct Run {
    pub client: Client,
    /// When each job succeeded.
    pub successes: Vec<f64>,
    /// When each refused request was sent, once the first refusal had come back.
    pub refusals: Vec<f64>,
    pub seconds: f64,
}

impl Run {
    pub fn failed_jobs(&self, setting: &Setting) -> usize {
        setting.jobs as usize - self.successes.len()
    }

    /// The time over what the limit's rate allows.
    pub fn slowdown(&self, setting: &Setting) -> f64 {
        self.seconds / setting.least_seconds(setting.jobs)
    }

    #[expect(clippy::cast_precision_loss, reason = "small counts")]
    pub fn refusals_for_100_jobs(&self, setting: &Setting) -> f64 {
        100.0 * self.refusals.len() as f64 / f64::from(setting.jobs)
    }
}

pub fn run(client: Client, setting: &Setting) -> Run {
    let [run] = run_together(client, setting, [Duration::ZERO]);
    run
}

/// Runs two processes, of which the second starts when `head_start` jobs could have been done. Gives
/// the smaller share of the jobs done while both ran, and the slowdown of the two together.
#[expect(clippy::cast_precision_loss, reason = "small counts")]
pub fn share(setting: &Setting, head_start: u32) -> (f64, f64) {
    let joins = setting.least_seconds(head_start);
    let runs = run_together(Client::Paced, setting, [0.0, joins].map(Duration::from_secs_f64));
    let together = joins..=runs[0].seconds.min(runs[1].seconds);
    let [first, second] = (runs.each_ref())
        .map(|run| run.successes.iter().filter(|time| together.contains(time)).count() as f64);
    let seconds = runs[0].seconds.max(runs[1].seconds);
    (
        first.min(second) / (first + second).max(1.0),
        seconds / setting.least_seconds(2 * setting.jobs),
    )
}

/// Runs a process after each delay. They share the server's limit, and nothing else.
fn run_together<const N: usize>(
    client: Client,
    setting: &Setting,
    delays: [Duration; N],
) -> [Run; N] {
    let runs = crate::simulate(setting.seed, async {
        let server = Server::new(setting);
        join_all(delays.map(|delay| process(client, &server, delay))).await
    });
    runs.try_into().ok().expect("a run for each delay")
}

async fn process(client: Client, server: &Server<'_>, delay: Duration) -> Run {
    let start = Instant::now();
    sleep(delay).await;
    let pacer = matches!(client, Client::Paced).then(Pacer::new);
    let aws = matches!(client, Client::Aws).then(AdaptiveRate::new);
    let (connection, ended) = (Connection::to(server), Cell::new(0.0));
    let jobs = stream::iter(0..server.setting.jobs).map(async |_| {
        let result = job(&connection, pacer.as_ref(), aws.as_ref()).await;
        ended.set(start.elapsed().as_secs_f64());
        result.is_ok().then(|| ended.get())
    });
    let ends = jobs.buffer_unordered(server.setting.workers);
    let successes = ends.filter_map(std::future::ready).collect().await;
    Run { client, successes, refusals: connection.refusals.take(), seconds: ended.get() }
}

/// The value that `share` of the values do not exceed.
#[expect(clippy::cast_possible_truncation, clippy::cast_precision_loss, clippy::cast_sign_loss)]
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}
