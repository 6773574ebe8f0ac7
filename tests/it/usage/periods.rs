//! Which days a file stands for.

use super::{assert_notes, run_on, usage};

const RATES: [&str; 4] = ["--reserved-rate", "1.9", "--burst-rate", "3.2"];

/// A job of 64 GPUs on each day from 2 to 15 November, and these.
fn a_fortnight_and(others: &str) -> String {
    let job = |day| format!("{day}|all|2026-11-{day:02}T00:00:00|2026-11-{:02}T00:00:00|gres/gpu=64\n", day + 1);
    format!("JobID|Account|Start|End|AllocTRES\n{}{others}", (2..16).map(job).collect::<String>())
}

#[test]
fn days_that_were_asked_for_count_even_if_they_were_idle() {
    let jobs = "start,duration,gpus\n2026-11-10 08:00,8h,8\n2026-11-10 16:00,8h,8\n";

    let answer = usage(jobs, &[&RATES[..], &["--from", "2026-11-01", "--to", "2026-11-30"]].concat());

    assert_eq!(answer["hourly_gpus"].as_array().unwrap().len(), 720);
    assert_eq!(answer["base_gpus"], 0);
    assert_notes(&answer, "no use before 10 Nov 2026 or after 10 Nov 2026");
}

#[test]
fn jobs_that_overhang_an_export_give_no_size_until_the_days_are_said() {
    let export = a_fortnight_and(
        "90|all|2026-10-19T00:00:00|2026-11-02T01:00:00|gres/gpu=1\n\
         91|all|2026-11-15T23:00:00|2026-11-30T00:00:00|gres/gpu=1\n",
    );

    assert!(run_on("usage", &export, &RATES).unwrap_err().contains("--from 2026-11-02 --to 2026-11-15"));
    assert_eq!(usage(&export, &[])["gpu_hours"], "22178", "the hours do not depend on the period");
    let narrowed = usage(&export, &[&RATES[..], &["--from", "2026-11-02", "--to", "2026-11-15"]].concat());
    assert_eq!(narrowed["base_gpus"], 64);
    assert_eq!(narrowed["notes"], serde_json::json!([]));
}

#[test]
fn an_account_that_fills_part_of_an_export_is_offered_the_whole() {
    let export = a_fortnight_and("90|speech|2026-11-08T00:00:00|2026-11-09T00:00:00|gres/gpu=8\n");

    assert_notes(&usage(&export, &["--account", "speech"]), "--from 2026-11-02 --to 2026-11-15");
    assert_eq!(usage(&export, &[])["notes"], serde_json::json!([]));
    assert_eq!(usage(&export, &["--job", "90"])["notes"], serde_json::json!([]));
}

#[test]
fn a_few_long_jobs_overhang_nothing() {
    let jobs = "start,duration,gpus\n2026-10-01,9d,8\n2026-10-05,15d,8\n2026-10-15,16d,8\n";

    assert_eq!(usage(jobs, &RATES)["base_gpus"], 8);
}
