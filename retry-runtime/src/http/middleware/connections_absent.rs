//! Without hyper-util, no client lets a connection be given up.
#![expect(clippy::unused_self, reason = "it stands in for the real one")]

#[derive(Default)]
pub(super) struct Connections(());

impl Connections {
    pub fn watch<Body>(&self, _: &mut http::Request<Body>) {}

    pub fn end_attempt(&self, _: bool) {}
}
