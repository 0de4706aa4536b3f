//! What a real `tracing` subscriber prints.

use std::io;
use std::sync::{Arc, Mutex, Once, PoisonError};

use tracing_subscriber::fmt::format::FmtSpan;

/// The lines printed, with one for each span that opened.
#[derive(Debug)]
pub struct Logs(pub Vec<String>);

#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<Vec<u8>>>);

impl io::Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Logs {
    /// Runs `code` with a subscriber for this thread only.
    pub fn capture<R>(code: impl FnOnce() -> R) -> (R, Self) {
        // With a lone subscriber, tracing lets a thread that has none cache "never" for a call site.
        static SECOND_SUBSCRIBER: Once = Once::new();
        SECOND_SUBSCRIBER.call_once(|| {
            drop(tracing::subscriber::set_global_default(tracing_subscriber::registry()));
        });

        let buffer = Buffer::default();
        let writer = buffer.clone();
        let subscriber = tracing_subscriber::fmt()
            .with_max_level(tracing::Level::TRACE)
            .with_span_events(FmtSpan::NEW)
            .with_ansi(false)
            .without_time()
            .with_writer(move || writer.clone())
            .finish();
        let result = tracing::subscriber::with_default(subscriber, code);
        let bytes = buffer.0.lock().unwrap_or_else(PoisonError::into_inner);
        (
            result,
            Self(
                String::from_utf8_lossy(&bytes)
                    .lines()
                    .map(|line| line.trim().to_owned())
                    .collect(),
            ),
        )
    }

    #[must_use]
    pub fn matching(&self, text: &str) -> Vec<&str> {
        self.0.iter().map(String::as_str).filter(|line| line.contains(text)).collect()
    }
}
