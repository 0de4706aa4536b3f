use std::io::{self, ErrorKind};
use std::time::Duration;

use deadpool::managed::{Metrics, Pool, RecycleResult};
use retry_runtime::Verdict;
use tokio::runtime::{Builder, Runtime};

use super::is_repeated;

const BRIEFLY: Duration = Duration::from_millis(20);

/// Makes connections, or fails to with this kind of error.
struct Manager(Option<ErrorKind>);

impl Manager {
    fn open(&self) -> io::Result<()> {
        self.0.map_or(Ok(()), |kind| Err(kind.into()))
    }
}

impl deadpool::managed::Manager for Manager {
    type Type = ();
    type Error = io::Error;

    async fn create(&self) -> io::Result<()> {
        self.open()
    }

    async fn recycle(&self, (): &mut (), _: &Metrics) -> RecycleResult<io::Error> {
        Ok(())
    }
}

impl bb8::ManageConnection for Manager {
    type Connection = ();
    type Error = io::Error;

    async fn connect(&self) -> io::Result<()> {
        self.open()
    }

    async fn is_valid(&self, (): &mut ()) -> io::Result<()> {
        Ok(())
    }

    fn has_broken(&self, (): &mut ()) -> bool {
        false
    }
}

impl r2d2::ManageConnection for Manager {
    type Connection = ();
    type Error = io::Error;

    fn connect(&self) -> io::Result<()> {
        self.open()
    }

    fn is_valid(&self, (): &mut ()) -> io::Result<()> {
        Ok(())
    }

    fn has_broken(&self, (): &mut ()) -> bool {
        false
    }
}

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_time().build().unwrap()
}

#[test]
fn deadpool() {
    let runtime = runtime();
    let pool_of = |fault| -> Pool<Manager> {
        let builder = Pool::builder(Manager(fault)).max_size(1).wait_timeout(Some(BRIEFLY));
        builder.runtime(deadpool::Runtime::Tokio1).build().unwrap()
    };
    let get = |pool: &Pool<Manager>| runtime.block_on(pool.get()).map(drop);
    assert!(is_repeated(|| get(&pool_of(Some(ErrorKind::ConnectionReset)))));
    assert!(!is_repeated(|| get(&pool_of(Some(ErrorKind::PermissionDenied)))));

    let pool = pool_of(None);
    let _only_connection = runtime.block_on(pool.get()).unwrap();
    assert!(is_repeated(|| get(&pool)));
    pool.close();
    assert!(Verdict::of(&get(&pool).unwrap_err()).is_permanent());
}

#[test]
fn bb8() {
    let runtime = runtime();
    let _entered = runtime.enter();
    for retries_itself in [true, false] {
        let builder =
            bb8::Pool::builder().connection_timeout(BRIEFLY).retry_connection(retries_itself);
        let pool = builder.build_unchecked(Manager(Some(ErrorKind::ConnectionReset)));
        assert!(is_repeated(|| runtime.block_on(pool.get())));
    }
}

#[test]
fn r2d2() {
    let builder = r2d2::Pool::builder().connection_timeout(BRIEFLY);
    let pool = builder.build_unchecked(Manager(Some(ErrorKind::ConnectionReset)));
    assert!(is_repeated(|| pool.get()));
}
