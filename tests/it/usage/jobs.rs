use super::{answered, assert_notes, hours_and_peak, problem_lines, refusal, usage};

#[test]
fn a_job_lets_go_of_its_gpus_before_the_next_takes_them() {
    let table = "start,end,gpus\n2026-03-02 08:00,2026-03-02 09:00,0.5\n2026-03-02 09:00,2026-03-02 11:00,0.25\n";

    assert_eq!(hours_and_peak(&usage(table, &[])), ["1", "0.5"]);
}

#[test]
fn equal_rows_are_two_jobs_unless_they_have_an_id() {
    let row = "sweep,2026-03-02 08:00,1h,2\n";

    assert_eq!(usage(["name,start,duration,gpus\n", row, row].concat(), &[])["gpu_hours"], "4");
    assert_eq!(usage(["job,start,duration,gpus\n", row, row].concat(), &[])["gpu_hours"], "2");
}

#[test]
fn a_duration_needs_a_unit_from_the_file_or_from_a_flag() {
    let table = |heading| format!("Started at,{heading},Num GPUs\n2026-03-02T08:00:00+01:00,90,2\n");

    assert_eq!(usage(table("Runtime (min)"), &[])["gpu_hours"], "3");
    assert!(refusal(table("Runtime")).contains("--duration-unit minutes"));
    assert_eq!(usage(table("Runtime"), &["--duration-unit", "hours"])["gpu_hours"], "180");
}

#[test]
fn dates_and_times_may_stand_in_columns_of_their_own() {
    let table = "Start date;Start time;End date;End time;Nodes;GPUs per node\n2.3.2026;23:00;3.3.2026;0:30;2;4\n";

    assert_eq!(hours_and_peak(&usage(table, &[])), ["12", "8"]);
}

#[test]
fn a_late_row_settles_the_order_of_all_dates() {
    let early = "start,end,gpus\n3/1/2026 0:00,3/2/2026 0:00,1\n";

    assert!(refusal(early).contains("--date-order day_first or --date-order month_first"));
    assert_eq!(usage(early, &["--date-order", "day-first"])["gpu_hours"], "744");
    assert_eq!(usage(format!("{early}3/13/2026 0:00,3/14/2026 0:00,1\n"), &[])["gpu_hours"], "48");
    assert!(refusal(format!("{early}3/13/2026,14/3/2026,1\n")).contains("on line 3 has the day first"));
}

#[test]
fn between_two_columns_of_gpus_a_person_decides() {
    let table = "start,end,gpus_requested,gpus_used,gpu_util\n2026-03-02 00:00,2026-03-03 00:00,8,4,97\n";

    assert!(refusal(table).ends_with("--gpus-column gpus_requested or --gpus-column gpus_used\n"));
    assert_eq!(usage(table, &["--gpus-column", "GPUs used"])["gpu_hours"], "96");
}

#[test]
fn a_stray_quotation_mark_swallows_nothing() {
    let table = "name,start,duration,gpus\n\"big,2026-03-02,1h,1\n\"two\nlines\",2026-03-02,1h,2\nx,soon,1h,4\n";

    let answer = usage(table, &[]);

    assert_eq!(answer["gpu_hours"], "3");
    assert_eq!(problem_lines(&answer), [5]);
}

#[test]
fn an_end_and_a_duration_give_the_start() {
    assert_eq!(usage("end,duration (h),gpus\n2026-03-02 10:00,10,4\n", &[])["start"], "2026-03-02T00:00");
}

#[test]
fn steps_are_left_out_but_jobs_with_a_dot_in_their_id_are_not() {
    let hours = |ids: &[&str]| {
        let rows: String = ids.iter().map(|id| format!("{id},2026-03-02,1h,4\n")).collect();
        usage(format!("JobID,Start,Elapsed,GPUs\n{rows}"), &[])["gpu_hours"].clone()
    };

    assert_eq!(hours(&["51.0", "51", "51.batch", "51.extern", "Total"]), "4");
    assert_eq!(hours(&["51.0", "51.1", "52.server"]), "12");
}

#[test]
fn of_a_running_total_only_the_last_row_counts() {
    let stamped =
        "start,run_id,duration,gpus\n2026-03-02 01:00,r,1h,2\n2026-03-02 02:00,r,2h,2\n2026-03-02 03:00,r,3h,2\n";
    let restated = "start,run_id,duration,gpus\n2026-03-02,r,3h,2\n2026-03-02,r,1h,2\n";
    let on_two_nodes = "start,run_id,duration,gpus,node\n2026-03-02,r,3h,2,a\n2026-03-02,r,1h,2,b\n";

    for table in [stamped, restated] {
        let answer = usage(table, &[]);
        assert_eq!([&answer["gpu_hours"], &answer["largest_jobs"][0]["gpu_hours"]], ["6", "6"]);
        assert_notes(&answer, "running total");
    }
    assert_eq!(answered(stamped.replace("run_id", "name"), "--repeats once")["gpu_hours"], "6");
    assert_eq!(answered(stamped.replace("run_id", "name"), "--repeats add")["gpu_hours"], "12");
    assert_eq!(usage(on_two_nodes, &[])["gpu_hours"], "8");
    let within = "start,job,duration,gpus\n2026-03-02 00:00,7,3h,2\n2026-03-02 00:30,7,1h,2\n";
    assert_eq!(answered(within, "--repeats once")["gpu_hours"], "6");
}

#[test]
fn a_count_is_read_beside_its_model_and_a_model_is_no_count() {
    let table = |cell: &str| format!("start,duration,GPU,cards\n2026-03-02,7h,{cell},2\n");

    for (cell, hours) in [
        ("8x H100", "56"),
        ("2 × A100 80GB", "14"),
        ("RTX 4090 x2", "14"),
        ("2x4090", "14"),
        ("gpu:a100:4", "28"),
        ("4 A100 + 2 V100", "42"),
        ("2x A100 3g.20gb", "6"),
    ] {
        assert_eq!(usage(table(cell), &[])["gpu_hours"], hours, "{cell}");
    }
    for model in ["4090", "RTX 4090", "A100"] {
        assert!(refusal(table(model)).contains("--gpus-column cards"), "{model}");
    }
}

#[test]
fn a_column_that_disagrees_is_asked_about() {
    let table = |stated| format!("start,end,gpus,gpu_hours\n2026-02-27 00:00,2026-03-02 00:00,8,{stated}\n");
    let queued = |heading, length| format!("start,end,{heading},gpus\n2026-03-02 08:00,2026-03-02 12:00,{length},2\n");

    assert_eq!(answered(table("192"), "--gpus-column gpu_hours")["gpu_hours"], "192");
    assert_eq!(answered(table("192"), "--ignore-column gpu_hours")["gpu_hours"], "576");
    assert_eq!(usage(table("575.9"), &[])["notes"], serde_json::json!([]));
    assert_eq!(answered(queued("runtime", "1h"), "--duration-column runtime")["gpu_hours"], "2");
    assert_eq!(usage(queued("walltime", "24h"), &[])["gpu_hours"], "8", "a limit that was not reached");
}

#[test]
fn the_last_of_whole_days_counts_if_the_file_or_a_person_says_so() {
    let week = "start,end,gpus\n2026-10-01,2026-10-07,1\n";
    let hours = |table: &str| usage(table, &[])["gpu_hours"].clone();

    assert_eq!(answered(week, "--last-day included")["gpu_hours"], "168");
    assert_eq!(answered(week, "--last-day excluded")["gpu_hours"], "144");
    assert_eq!(hours(&format!("{week}2026-10-03,2026-10-03,1\n")), "192");
    assert_eq!(hours(&format!("{week}2026-10-08,2026-10-14,1\n2026-10-15,2026-10-21,1\n")), "504");
    assert_eq!(hours(&format!("{week}2026-10-07,2026-10-13,1\n2026-10-13,2026-10-19,1\n")), "432");
    assert_eq!(hours("start,end,gpus\n2026-01-01,2026-12-31,1\n"), "8760");
    assert_eq!(hours("start,end,days,gpus\n2026-10-01,2026-10-07,7,1\n"), "168");
    assert_eq!(hours("start,end,days,gpus\n2026-10-01,2026-10-07,6,1\n"), "144");
    assert_eq!(hours("start,end,gpus,gpu hours\n2026-10-01,2026-10-07,1,168\n"), "168");
}

#[test]
fn a_job_may_end_before_its_start_in_the_hour_that_autumn_repeats() {
    let table = |day| {
        format!(
            "start,end,gpus\n2026-10-{day} 00:00,2026-10-{day} 01:00,3\n2026-10-{day} 02:40,2026-10-{day} 02:10,2\n"
        )
    };

    assert_eq!(usage(table(25), &[])["gpu_hours"], "4");
    assert_eq!(problem_lines(&usage(table(26), &[])), [3]);
}

#[test]
fn subtotals_are_left_out_even_with_dates() {
    let table = "job,start,end,gpus\na,2026-03-02 00:00,2026-03-02 10:00,8\n\
                 Sub-total vision,2026-03-02 00:00,2026-03-02 10:00,8\n\
                 total variation,2026-03-03 00:00,2026-03-03 10:00,4\n\
                 Grand Total,2026-03-02 00:00,2026-03-03 10:00,12\n";

    assert_eq!(usage(table, &[])["gpu_hours"], "120");
}

#[test]
fn a_sum_of_durations_is_no_job() {
    for sum in ["Summe,15:00:00,4", "Sum,15h 0m,-", "Gesamt,0-15:00:00,4"] {
        let answer = usage(format!("Name,Duration,GPUs\na,10:00:00,2\nb,5:00:00,2\n{sum}\n"), &[]);

        assert_eq!((&answer["gpu_hours"], &answer["rows"]), (&"30".into(), &2.into()), "{sum}");
    }
}

#[test]
fn a_sum_without_a_label_is_no_job_but_a_job_of_that_length_is_one() {
    let hours = |last| usage(format!("Team,Duration,GPU hours\na,10h,20\nb,5h,10\n{last}\n"), &[])["gpu_hours"].clone();

    assert_eq!([",15h,30", "c,15h,30", ",4h,8"].map(hours), ["30", "60", "38"]);
}

#[test]
fn a_table_that_starts_as_a_picture_does_is_read() {
    assert_eq!(usage("BMW,Name,Start,Duration,GPUs\nx,a,2027-01-01 00:00,10h,2", &[])["gpu_hours"], "20");
}
