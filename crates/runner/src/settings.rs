//! What tokens mean in a real run: their size, and the settings that they become in PostgreSQL.

use slackline_pipeline::{Job, Pipeline, Resource, ResourceRole};

/// The bytes in a token of memory, or the bytes a second in one of I/O. None for other resources,
/// and for a unit that says neither.
pub(super) fn token_size(resource: &Resource) -> Option<f64> {
    use ResourceRole::{Io, Memory};
    const MEGABYTE: f64 = 1024.0 * 1024.0;
    Some(match (resource.role, resource.unit.trim().to_lowercase().as_str()) {
        (Memory, "b" | "bytes") => 1.0,
        (Memory, "kb" | "kib") => 1024.0,
        (Memory, "" | "mb" | "mib") | (Io, "mb/s" | "mib/s") => MEGABYTE,
        (Memory, "gb" | "gib") | (Io, "gb/s" | "gib/s") => 1024.0 * MEGABYTE,
        (Io, "" | "mbps" | "mbit/s") => 1e6 / 8.0,
        (Io, "gbps" | "gbit/s") => 1e9 / 8.0,
        _ => return None,
    })
}

/// The resource that stands for a role: the first that has it.
pub(super) fn resource_for(pipeline: &Pipeline, role: ResourceRole) -> Option<&Resource> {
    pipeline.resources.iter().find(|resource| resource.role == role)
}

/// The statements that give a job's SQL its settings.
///
/// Each of its processes gets an equal share of its memory for a sort or a hash. A plan with several
/// of those at once takes more, which the measured figure then shows.
pub(super) fn settings(pipeline: &Pipeline, job: &Job) -> Vec<String> {
    /// PostgreSQL's default number of workers, and its limit.
    const USUAL_WORKERS: u32 = 2;
    const MAX_WORKERS: u32 = 1024;

    let tokens = |resource: &Resource| job.demand(&resource.id);
    let workers =
        resource_for(pipeline, ResourceRole::Workers).map(|it| tokens(it).min(MAX_WORKERS));
    let memory = resource_for(pipeline, ResourceRole::Memory)
        .and_then(|resource| Some(f64::from(tokens(resource)) * token_size(resource)? / 1024.0));
    let mut settings = Vec::new();
    if let Some(workers) = workers {
        settings.push(format!("SET max_parallel_workers_per_gather = {workers}"));
        settings.push(format!("SET max_parallel_maintenance_workers = {workers}"));
    }
    if let Some(kilobytes) = memory.filter(|kilobytes| *kilobytes > 0.0) {
        let share = kilobytes / f64::from(workers.unwrap_or(USUAL_WORKERS) + 1);
        settings.push(set_memory("work_mem", share.max(64.0) as u64));
        settings.push("SET hash_mem_multiplier = 1".to_owned());
        settings.push(set_memory("maintenance_work_mem", kilobytes.max(1024.0) as u64));
    }
    settings
}

/// Sets an amount of memory, or the most that the server allows if that is less.
fn set_memory(name: &str, kilobytes: u64) -> String {
    /// Servers on Windows and 32-bit systems may stop here.
    const ALLOWED_EVERYWHERE: u64 = 2_097_151;
    if kilobytes <= ALLOWED_EVERYWHERE {
        return format!("SET {name} = '{kilobytes}kB'");
    }
    format!(
        "SELECT set_config(name, least({kilobytes}, max_val::int8) || 'kB', false) \
         FROM pg_settings WHERE name = '{name}'"
    )
}
