policy:
  max_attempts: 6
  backoff: equal_jitter
  base_delay: 250ms
  max_delay: 1m 30s
  factor: 1.5
  max_elapsed: 5m
  max_retry_after: 2.5s
endless:
  max_attempts: unlimited
consecutive:
  rule: consecutive
  failures: 7
  cool_down: 45s
failure_rate:
  rule: failure_rate
  rate: 0.25
  window: 200
  min_calls: 40
  cool_down: 10s
adaptive:
  rule: adaptive
  multiplier: 1.5
  window: 1m
  min_calls: 30
budget:
  capacity: 50
  ratio: 0.2
bulkhead:
  limit: 16
