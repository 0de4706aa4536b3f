policy:
  maxAttempts: Unlimited
  BACKOFF: Equal-Jitter
  base-delay: 250 ms
  Max Delay: 90s
  factor: "1.5"
  MAX_ELAPSED: 5M
  max_retry_after: 2.5s
breaker:
  Rule: Failure Rate
  rate: "0.25"
  window: 200
  minCalls: 40
  cool-down: 10s
budget:
  capacity: 50
  ratio: 0.2
  refillEvery: Never
bulkhead:
  LIMIT: "16"
