//! Redis steps a second, beside `redis-benchmark` on the bare script.

pub(super) fn run(_bench: &mut super::Bench) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
