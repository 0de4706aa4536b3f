//! Writes Node.js bindings for a wasm module. Sharing a lock file with that module keeps the two on
//! the same wasm-bindgen, as they must be.

fn main() -> anyhow::Result<()> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("usage: check-bindgen MODULE FOLDER");
    };
    wasm_bindgen_cli_support::Bindgen::new().input_path(module).nodejs(true)?.generate(folder)
}
