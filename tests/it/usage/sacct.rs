use serde_json::json;

use super::{assert_notes, hours_and_peak, problem_lines, refusal, usage};

const EXPORT: &str = "\
JobID|JobName|Account|State|Start|End|Elapsed|AllocTRES
11|\"tune|vision|COMPLETED|2026-03-02T08:00:00|2026-03-02T10:00:00|02:00:00|cpu=8,gres/gpu:a100=4,gres/gpu=4
11.batch|batch|vision|COMPLETED|2026-03-02T08:00:00|2026-03-02T10:00:00|02:00:00|cpu=8,gres/gpu=4
12_1|sweep|speech|FAILED|2026-03-02T10:00:00|2026-03-02T10:30:00|30:00|gres/gpu:a100=2
12_2|sweep|speech|RUNNING|2026-03-02T10:00:00|Unknown|1-00:00:00|gres/gpu=1
13|wait|vision|PENDING|Unknown|Unknown|00:00:00|
14|prepare|vision|CANCELLED by 7|2026-03-02T07:00:00|2026-03-02T08:00:00|01:00:00|cpu=4,gres/gpumem=0
";

#[test]
fn jobs_count_and_their_steps_do_not() {
    let answer = usage(EXPORT, &[]);

    assert_eq!(hours_and_peak(&answer), ["33", "4"]);
    assert_eq!(answer["failed_gpu_hours"], "1");
    assert_eq!([&answer["start"], &answer["end"]], ["2026-03-02T08:00", "2026-03-03T10:00"]);
    assert_eq!(answer["hourly_gpus"].as_array().unwrap()[..4], ["4", "4", "2", "1"]);
}

#[test]
fn every_line_is_accounted_for() {
    let answer = usage(EXPORT, &[]);

    assert_eq!([&answer["rows"], &answer["rows_used"]], [6, 3]);
    let one = |line: u32| json!({"rows": 1, "lines": [[line, line]]});
    assert_eq!(answer["skipped"], json!({"heading": one(1), "step": one(3), "not_started": one(6), "no_gpus": one(7)}));
}

#[test]
fn any_delimiter_will_do() {
    for export in [EXPORT.replace('|', "☃"), EXPORT.replace('|', "@@"), EXPORT.replace('\n', "|\r\n")] {
        assert_eq!(hours_and_peak(&usage(export, &[])), ["33", "4"]);
    }
}

#[test]
fn a_name_may_hold_a_line_break_or_a_stray_byte_but_not_the_delimiter() {
    let mut export = EXPORT.replace("sweep|speech|FAILED", "swe\nep|speech|FAILED").replace("wait", "a|b").into_bytes();
    export[EXPORT.find("tune").unwrap()] = 0xFF;

    let answer = usage(export, &[]);

    assert_eq!(hours_and_peak(&answer), ["33", "4"]);
    assert_eq!(problem_lines(&answer), [7]);
}

#[test]
fn joined_exports_count_each_run_once_at_its_longest() {
    let later = EXPORT
        .replace("RUNNING|2026-03-02T10:00:00|Unknown|1-", "COMPLETED|2026-03-02T10:00:00|2026-03-04T10:00:00|2-");
    let requeued = "11|tune|vision|COMPLETED|2026-03-05T08:00:00|2026-03-05T09:00:00|01:00:00|gres/gpu=4\n";

    let answer = usage([EXPORT, &later, requeued].concat(), &[]);

    assert_eq!(hours_and_peak(&answer), ["61", "4"]);
    assert_eq!(answer["skipped"]["repeat"]["rows"], 3);
}

#[test]
fn a_change_of_the_clocks_moves_neither_the_hours_nor_the_peak() {
    let export = "JobID|Start|End|ElapsedRaw|AllocTRES
1|2026-10-25T01:00:00|2026-10-25T04:00:00|14400|gres/gpu=2
2|2026-10-25T04:00:00|2026-10-25T05:00:00|3600|gres/gpu=2";

    assert_eq!(hours_and_peak(&usage(export, &[])), ["10", "2"]);
}

#[test]
fn it_can_be_narrowed_to_a_job_a_name_an_account_or_some_days() {
    let hours = |flags: &[&str]| usage(EXPORT, flags)["gpu_hours"].clone();

    assert_eq!(hours(&["--job", "12"]), "25");
    assert_eq!(hours(&["--job", "1"]), "0");
    assert_eq!(hours(&["--name", "TUNE"]), "8");
    assert_eq!(hours(&["--account", "speech", "--to", "2026-03-02"]), "15");
    assert_eq!(hours(&["--from", "2026-03-03"]), "10");
}

#[test]
fn an_export_that_cannot_give_hours_names_the_command_that_can() {
    let fixed_width = "JobID           JobName  Partition    Account  AllocCPUS      State ExitCode
------------ ---------- ---------- ---------- ---------- ---------- --------
11                 tune        gpu     vision          8  COMPLETED      0:0";

    for export in [fixed_width, &EXPORT.replace("AllocTRES", "ReqTRES"), EXPORT.split_once('\n').unwrap().1] {
        assert!(refusal(export).contains("sacct -a -X -D -P"), "{export}");
    }
    assert!(refusal(EXPORT.split_once('\n').unwrap().1).contains("no line of headings"));
}

#[test]
fn with_tabs_an_export_is_read_as_sacct_wrote_it_or_as_a_spreadsheet_saved_it() {
    let tabbed = EXPORT.replace("\"tune", "tune").replace('|', "\t");

    for export in [tabbed.replace("tune", "tu\nne"), tabbed.replace("gres/gpu=1", "\"gres/gpu=1\"")] {
        assert_eq!(hours_and_peak(&usage(export, &[])), ["33", "4"]);
    }
}

fn fixed_width(rows: &[[&str; 4]], resources_width: usize) -> String {
    let line = |[id, name, elapsed, resources]: [&str; 4], start| {
        format!("{id:<12} {name:>10} {start:>19} {elapsed:>10} {resources:>resources_width$} \n")
    };
    let [id, name, start, elapsed, resources] = [12, 10, 19, 10, resources_width].map(|width| "-".repeat(width));
    let head =
        line(["JobID", "JobName", "Elapsed", "AllocTRES"], "Start") + &line([&id, &name, &elapsed, &resources], &start);
    head + &rows.iter().map(|&row| line(row, "2026-03-02T08:00:00")).collect::<String>()
}

#[test]
fn columns_of_a_fixed_width_are_read_unless_they_cut_off_the_gpus() {
    let jobs = [
        ["11", "two words", "02:00:00", "cpu=8,gres/gpu=4,mem=64G"],
        ["11.batch", "", "02:00:00", "cpu=8,gres/gpu=4,mem=64G"],
        ["12", "größer", "01:00:00", "cpu=8,gres/gpu=2,mem=640G,n+"],
    ];

    assert_eq!(hours_and_peak(&usage(fixed_width(&jobs, 28), &[])), ["10", "6"]);
    assert!(refusal(fixed_width(&[["11", "tune", "02:00:00", "billing=8+"]], 10)).contains("cut off"));
    assert!(refusal(fixed_width(&[["11", "tune", "02:00:00", "gres/gpu=1+"]], 11)).contains("cut off"));
}

#[test]
fn without_a_start_there_are_hours_and_with_an_end_a_curve_too() {
    let undated = usage("JobID|Elapsed|AllocTRES\n7|02:00:00|gres/gpu=4\n7|1-01:00:00|gres/gpu=4\n", &[]);
    let ended = usage("JobID|End|Elapsed|AllocTRES\n7|2026-03-02T10:00:00|02:00:00|gres/gpu=4\n", &[]);

    assert_eq!([&undated["gpu_hours"], &undated["peak_gpus"]], [&json!("108"), &json!(null)]);
    assert_notes(&undated, "no Start");
    assert_eq!(ended["start"], "2026-03-02T08:00");
}

#[test]
fn slices_shares_and_untracked_gpus_are_not_taken_at_their_word() {
    let job =
        |resources| usage(format!("JobID|Start|Elapsed|AllocTRES|AllocGRES\n1|2026-03-02|07:00:00|{resources}\n"), &[]);

    assert_eq!(job("gres/gpu:a100_3g.20gb=1,gres/gpu:a100=1,gres/gpu=2|")["gpu_hours"], "10");
    assert_eq!(job("gres/gpu:2g.12gb=1|")["gpu_hours"], "3.5");
    assert_notes(&job("gres/gpu:1g.5gb=1|"), "MIG");
    assert_notes(&job("cpu=4|"), "AccountingStorageTRES");
    assert_eq!(job("cpu=4|gpu:v100:2")["gpu_hours"], "14");
}

#[test]
fn shares_of_a_gpu_are_asked_about_unless_they_hardly_matter() {
    let export = |gpus| {
        format!(
            "JobID|Start|Elapsed|AllocTRES\n1|2026-03-02|10:00:00|gres/shard=2\n2|2026-03-02|10:00:00|gres/gpu={gpus}\n"
        )
    };

    assert!(refusal(export(1)).contains("--shares-per-gpu N"));
    assert_eq!(usage(export(1), &["--shares-per-gpu", "8"])["gpu_hours"], "12.5");
    assert_eq!(usage(export(1), &["--shares-per-gpu", "0"])["gpu_hours"], "10");
    assert_notes(&usage(export(64), &[]), "Not counted: 1 job on shared GPUs");
}

#[test]
fn exports_that_cut_a_job_at_different_days_count_each_of_its_days_once() {
    let export =
        |(from, to)| format!("JobID|Start|End|AllocTRES\n7|2026-12-{from}T00:00:00|2026-12-{to}T00:00:00|gres/gpu=8\n");

    for later in [(12, 20), (15, 20), (10, 20)] {
        let joined = [export((10, 15)), export(later), export((13, 14))].concat();
        assert_eq!(hours_and_peak(&usage(joined, &[])), ["1920", "8"], "{later:?}");
    }
}

#[test]
fn jobs_in_the_two_passes_of_the_hour_that_autumn_repeats_did_not_run_together() {
    let export = "JobID|Start|End|ElapsedRaw|AllocTRES
1|2026-10-25T02:00:00|2026-10-25T02:45:00|2700|gres/gpu=8
2|2026-10-25T02:45:00|2026-10-25T02:15:00|1800|gres/gpu=8
3|2026-10-25T02:15:00|2026-10-25T04:00:00|6300|gres/gpu=8";

    assert_eq!(hours_and_peak(&usage(export, &[])), ["24", "8"]);
}

#[test]
fn json_is_read_as_old_and_new_versions_of_slurm_write_it() {
    let job = |id: u32, task: serde_json::Value, state: serde_json::Value, start: u32| {
        let gpus = ["gpu", "gpu:a100"].map(|name| json!({"type": "gres", "name": name, "id": 1001, "count": 4}));
        json!({
            "job_id": id, "name": "tune", "account": "vision", "array": {"job_id": 11, "task_id": task},
            "state": {"current": state}, "time": {"start": start, "end": 0, "elapsed": 7_200},
            "tres": {"allocated": [{"type": "cpu", "name": null, "count": 8}, {"type": "energy", "name": null, "count": null}, gpus[0], gpus[1]]},
            "steps": [{"tres": {"allocated": gpus}}],
        })
    };
    let jobs = [
        job(11, json!(1), json!("FAILED"), 1_772_438_400),
        job(12, json!({"set": true, "infinite": false, "number": 2}), json!(["RUNNING"]), 1_772_438_400),
        job(13, json!(null), json!(["PENDING"]), 0),
    ];

    let answer = usage(format!("{:#}", json!({"jobs": jobs})), &["--job", "11"]);

    assert_eq!(hours_and_peak(&answer), ["16", "8"]);
    assert_eq!([&answer["format"], &answer["failed_gpu_hours"]], ["sacct", "8"]);
}
