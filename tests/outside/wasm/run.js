// Usage: node run.js FOLDER, where the folder holds wasm-bindgen's output.
const assert = require("node:assert/strict");
const { call } = require(require("node:path").resolve(process.argv[2], "check_wasm.js"));

async function main() {
  const start = performance.now();
  const ids = await call();
  assert.equal(ids.pop(), "busy");
  assert.ok(performance.now() - start > 1400, "the call ended before its time limit");
  // Each wait is at least 250 ms. A third attempt shows that the derived verdict held inside anyhow.
  assert.ok(ids.length >= 3 && ids.length <= 9, `${ids.length} attempts`);
  assert.equal(new Set(ids).size, 1);
  assert.deepEqual(await call(), ["the circuit breaker is open (no attempt ran)"]);
  process.exitCode = 0;
  console.log(`wasm: ok, ${ids.length} attempts`);
}

// A timer that never fires would let Node.js exit quietly.
process.exitCode = 1;
main();
