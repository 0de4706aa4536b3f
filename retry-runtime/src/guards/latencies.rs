//! A percentile of recent latencies, in constant memory.

use std::time::Duration;

/// Each doubling of the latency is cut into 2⁴ buckets, so a bucket is at most 6.25% wide.
const PRECISION: u32 = 4;
/// Enough for any `u32` of microseconds, which is 71 minutes.
const BUCKETS: usize = ((u32::BITS - PRECISION + 1) << PRECISION) as usize;
/// How many samples must be expected above the percentile before it is trusted.
const TAIL_TO_BEGIN: f64 = 5.0;
/// A generation is this many times the samples needed to begin.
const GENERATION: u32 = 5;
const SAMPLES_BETWEEN_READINGS: u32 = 16;

/// Two generations of samples, the older of which is forgotten when the newer is complete. They are
/// measured in samples and not in time, so a rarely called function still has enough.
pub(super) struct Latencies {
    percentile: f64,
    samples_to_begin: u32,
    newer: Generation,
    older: Generation,
}

struct Generation {
    samples: u32,
    buckets: [u32; BUCKETS],
}

impl Generation {
    const EMPTY: Self = Self { samples: 0, buckets: [0; BUCKETS] };
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "small counts")]
impl Latencies {
    pub fn new(percentile: f64) -> Self {
        let samples_to_begin = (TAIL_TO_BEGIN / (1.0 - percentile)).round() as u32;
        Self { percentile, samples_to_begin, newer: Generation::EMPTY, older: Generation::EMPTY }
    }

    /// Adds a sample, and every so often gives a new reading of the percentile.
    pub fn record(&mut self, latency: Duration) -> Option<Duration> {
        if self.newer.samples == self.samples_to_begin * GENERATION {
            self.older = std::mem::replace(&mut self.newer, Generation::EMPTY);
        }
        self.newer.samples += 1;
        self.newer.buckets[bucket_of(latency)] += 1;
        let samples = self.newer.samples + self.older.samples;
        let is_due = samples.checked_sub(self.samples_to_begin)? % SAMPLES_BETWEEN_READINGS == 0;
        is_due.then(|| self.read(samples))
    }

    /// The end of the percentile's bucket. Rounding up errs towards fewer copies, and sends none to
    /// a service whose latency never varies.
    fn read(&self, samples: u32) -> Duration {
        let rank = ((f64::from(samples) * self.percentile).ceil() as u32).max(1);
        let mut seen = 0;
        let bucket =
            self.newer.buckets.iter().zip(&self.older.buckets).position(|(newer, older)| {
                seen += newer + older;
                seen >= rank
            });
        start_of(bucket.map_or(BUCKETS, |bucket| bucket + 1))
    }
}

/// As in a float: the exponent, and then the leading bits.
fn bucket_of(latency: Duration) -> usize {
    let micros = u32::try_from(latency.as_micros()).unwrap_or(u32::MAX);
    let shift = micros.max(1).ilog2().saturating_sub(PRECISION);
    ((shift << PRECISION) + (micros >> shift)) as usize
}

fn start_of(bucket: usize) -> Duration {
    let shift = (bucket >> PRECISION).saturating_sub(1);
    Duration::from_micros(((bucket - (shift << PRECISION)) as u64) << shift)
}
