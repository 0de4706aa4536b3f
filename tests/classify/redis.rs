//! What a Redis error proves depends on whether the build holds the cluster client.

use redis::{RedisError, parse_redis_value};

use super::{NotApplied, TransientError, refused, retries, retry};

fn reply(line: &str) -> RedisError {
    parse_redis_value(format!("-{line}\r\n").as_bytes()).unwrap().extract_error().unwrap_err()
}

#[test]
fn a_command_that_was_turned_away_is_repeated_only_without_it() {
    let is_proof = !cfg!(feature = "redis-cluster");
    assert_eq!(retries!([on = NotApplied] RedisError: reply("READONLY replica")), is_proof);
    assert_eq!(retries!([on = NotApplied] RedisError: refused()), is_proof);
    assert!(retries!([on = TransientError] RedisError: reply("READONLY replica")));
}

#[test]
fn a_script_is_never_repeated() {
    const STOPPED: &str = "READONLY replica. script: 5d1f, on @user_script:1.";
    assert!(!retries!([on = NotApplied] RedisError: reply(STOPPED)));
    assert!(retries!([on = TransientError] RedisError: reply(STOPPED)));
}
