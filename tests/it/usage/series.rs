use super::{answered, assert_notes, hours_and_peak, problem_lines, refusal, run_on, usage};

#[test]
fn each_row_covers_one_step_and_a_gap_covers_nothing() {
    let series = "time,gpus\n2026-03-02 08:00,4\n2026-03-02 08:15,8\n2026-03-02 08:30,4\n2026-03-02 10:00,12\n";

    let answer = usage(series, &[]);

    assert_eq!(hours_and_peak(&answer), ["7", "12"]);
    assert_eq!(answer["hourly_gpus"].as_array().unwrap()[..], ["4", "0", "3"]);
    assert!(answer["notes"][1].as_str().unwrap().starts_with("No rows cover 75 minutes, in 1 gap"));
}

#[test]
fn the_best_base_is_the_smallest_with_the_lowest_cost() {
    let series = "time,gpus\n2026-03-02 00:00,2\n2026-03-02 01:00,4\n2026-03-02 02:00,10\n2026-03-02 03:00,4\n";

    let answer = usage(series, &["--reserved-rate", "1", "--burst-rate", "2"]);

    assert_eq!(answer["base_gpus"], 4);
    assert_eq!([&answer["base"]["idle_hours"], &answer["base"]["burst_hours"]], ["2", "6"]);
}

#[test]
fn grafana_writes_a_column_for_each_series_or_a_row() {
    let wide = "\"Time\",\"node-a\",\"node-b\"\n1772438400000,2,\n1772442000000,3,4\n";
    let long = "sep=;\nSeries;Time;Value\na;2026-03-02T08:00:00Z;2\na;2026-03-02T09:00:00Z;3\n\
                b;2026-03-02T08:00:00Z;null\nb;2026-03-02T09:00:00Z;4\n";

    assert!(refusal(wide).contains("--gpus-column all or --gpus-column node-a"));
    assert_eq!(hours_and_peak(&usage(wide, &["--gpus-column", "all"])), ["9", "7"]);
    assert_eq!(hours_and_peak(&usage(long, &[])), ["9", "7"]);
}

#[test]
fn the_answer_to_a_prometheus_query_is_read_as_it_is() {
    let answer = r#"{"status":"success","data":{"resultType":"matrix","result":[
        {"metric":{"node":"a"},"values":[[1772438400.781,"2.125"],[1772442000.781,"3"]]},
        {"metric":{"node":"b"},"values":[[1772442000.781,"4"]]}]}}"#;

    assert_eq!(hours_and_peak(&usage(answer, &[])), ["9.125", "7"]);
}

#[test]
fn hours_for_each_day_are_not_taken_for_gpus() {
    assert_eq!(hours_and_peak(&usage("date,gpu_hours\n2026-03-02,48\n2026-03-03,96\n", &[])), ["144", "4"]);
}

#[test]
fn a_percentage_is_not_taken_for_gpus() {
    assert!(refusal("time,GPU utilisation\n2026-03-02,48\n2026-03-03,96\n").contains("--gpus-column"));
}

#[test]
fn two_values_for_one_time_are_asked_about_unless_they_hardly_matter() {
    let series = |later| format!("time,gpus\n2026-03-02 08:00,4\n2026-03-02 08:00,5\n2026-03-02 09:00,{later}\n");

    assert_eq!(hours_and_peak(&answered(series(4), "--repeats once")), ["8", "4"]);
    assert_eq!(hours_and_peak(&answered(series(4), "--repeats add")), ["13", "9"]);
    assert_eq!(problem_lines(&usage(series(400), &[])), [3]);
}

#[test]
fn a_decimal_mark_that_nothing_proves_is_asked_about() {
    let series = "time;gpus\n2026-03-02 08:00;1.250\n2026-03-02 09:00;2\n";

    assert!(refusal(series).contains("--decimal-mark comma"));
    assert_eq!(usage(format!("{series}2026-03-02 10:00;0,5\n"), &[])["gpu_hours"], "1252.5");
}

#[test]
fn series_that_are_sampled_at_offset_times_each_keep_their_step() {
    let series =
        "time,node,gpus\n2026-03-02 08:00,a,4\n2026-03-02 08:10,b,2\n2026-03-02 09:00,a,4\n2026-03-02 09:10,b,2\n";

    assert_eq!(hours_and_peak(&usage(series, &[])), ["12", "6"]);
}

#[test]
fn the_index_of_a_device_is_not_taken_for_a_count() {
    assert!(refusal("time,gpu,busy\n2026-03-02,7,1\n2026-03-03,7,1\n").contains("--gpus-column busy"));
}

#[test]
fn a_total_is_not_added_to_its_parts() {
    let wide = |last| format!("Time,a,b,{last}\n2026-03-02 08:00,4,2,6\n2026-03-02 09:00,4,1,5\n");
    let long = "time,node,gpus\n2026-03-02 08:00,a,4\n2026-03-02 08:00,Total,4\n2026-03-02 09:00,a,4\n";

    assert_eq!(usage(wide("Total GPUs"), &["--gpus-column", "all"])["gpu_hours"], "11");
    assert!(run_on("usage", wide("cluster"), &["--gpus-column", "all"]).unwrap_err().contains("--gpus-column cluster"));
    assert_eq!(usage(long, &[])["gpu_hours"], "8");
}

#[test]
fn a_running_total_of_hours_counts_by_its_rises() {
    let series = |heading| format!("date,{heading}\n2026-03-02,5000\n2026-03-03,5048\n2026-03-04,5072\n");

    assert_eq!(answered(series("gpu_hours"), "--values running_total")["gpu_hours"], "72");
    assert_eq!(usage(series("GPU hours (cumulative)"), &[])["gpu_hours"], "72");
}

#[test]
fn the_hour_that_autumn_repeats_counts_twice_on_that_night_only() {
    let night = |day| {
        let rows = ["01", "02", "02", "03"].map(|hour| format!("2026-10-{day} {hour}:00,8\n"));
        usage(format!("time,gpus\n{}", rows.concat()), &[])
    };

    assert_eq!(hours_and_peak(&night(25)), ["32", "8"]);
    assert_eq!(night(25)["end"], "2026-10-25T04:00");
    assert_eq!(hours_and_peak(&night(26)), ["24", "8"]);
}

#[test]
fn thousands_are_read_as_grafana_shortens_them() {
    assert_eq!(usage("Time,GPUs\n2026-03-02 08:00,896\n2026-03-02 09:00,1.02 K\n", &[])["gpu_hours"], "1916");
}

#[test]
fn a_metric_that_counts_no_gpus_is_refused_unless_a_person_insists() {
    let answer = |labels: &str, value| {
        let values = format!(r#"[[1772438400,"{value}"],[1772442000,"{value}"]]"#);
        format!(r#"{{"data":{{"resultType":"matrix","result":[{{"metric":{{{labels}}},"values":{values}}}]}}}}"#)
    };
    let utilisation = answer(r#""__name__":"DCGM_FI_DEV_GPU_UTIL""#, 3);

    assert!(refusal("time,gpus\n2026-03-02,97%\n").contains("is a percentage"));
    assert_eq!(answered("time,GPU\n2026-03-02,75\n2026-03-03,50\n", "--values percent")["gpu_hours"], "30");
    assert!(refusal(&utilisation).contains("is a percentage"));
    assert!(refusal(answer(r#""__name__":"DCGM_FI_DEV_FB_USED""#, 3)).contains("memory"));
    assert!(refusal(answer(r#""gpu":"0""#, 97)).contains("for a single GPU"));
    assert_eq!(usage(answer(r#""gpu":"0""#, 1), &[])["gpu_hours"], "2");
    assert_eq!(usage(&utilisation, &["--values", "gpus"])["gpu_hours"], "6");
}

#[test]
fn a_series_that_equals_the_others_together_is_left_out_or_asked_about() {
    let series = |name: &str, second: u8| {
        let hour = |at: u8, a: u8, sum: u8| {
            format!("2026-03-02 0{at}:00,a,{a}\n2026-03-02 0{at}:00,b,3\n2026-03-02 0{at}:00,{name},{sum}\n")
        };
        format!("time,cluster,gpus\n{}{}", hour(1, 2, 5), hour(2, 4, second))
    };

    assert_eq!(usage(series("all", 7), &[])["gpu_hours"], "12");
    assert_eq!(usage(series("all", 8), &[])["gpu_hours"], "25", "a partition that is called all");
    assert_eq!(usage(series("c", 7), &[])["gpu_hours"], "24", "a third cluster like the others");
    assert_eq!(answered(series("fleet", 7), "--repeats once")["gpu_hours"], "12");
}

#[test]
fn idle_gpus_beside_those_in_use_are_left_out() {
    let series = "time,state,gpus\n2026-03-02 08:00,allocated,2\n2026-03-02 08:00,idle,14\n\
                  2026-03-02 09:00,allocated,5\n2026-03-02 09:00,idle,11\n";

    let answer = usage(series, &[]);

    assert_eq!(hours_and_peak(&answer), ["7", "5"]);
    assert_notes(&answer, "“idle”");
}

/// Three hours of each series, which is given by its labels and its value.
fn prometheus(series: &[(&str, u32)]) -> String {
    let one = |(labels, value): &(&str, u32)| {
        let labels = labels.split(' ').filter_map(|label| label.split_once('='));
        let labels: serde_json::Map<_, _> = labels.map(|(key, value)| (key.into(), value.into())).collect();
        let values = [0, 3_600, 7_200].map(|seconds| serde_json::json!([1_772_438_400 + seconds, value.to_string()]));
        serde_json::json!({"metric": labels, "values": values})
    };
    let result: Vec<_> = series.iter().map(one).collect();
    serde_json::json!({"data": {"resultType": "matrix", "result": result}}).to_string()
}

#[test]
fn series_of_other_resources_idle_gpus_or_a_second_replica_do_not_count() {
    for other in [
        ("__name__=requests resource=cpu", 96),
        ("__name__=requests resource=memory", 4_000_000_000),
        ("__name__=slurm_gpus_idle", 24),
        ("__name__=requests resource=nvidia_com_gpu prometheus_replica=b", 8),
    ] {
        let answer = prometheus(&[("__name__=requests resource=nvidia_com_gpu prometheus_replica=a", 8), other]);
        assert_eq!(hours_and_peak(&usage(answer, &[])), ["24", "8"], "{other:?}");
    }
    let wide = "Time,node-a,node-b,Idle GPUs,CPU cores\n2026-03-02 08:00,4,2,9,96\n2026-03-02 09:00,4,1,9,96\n";
    assert_eq!(usage(wide, &["--gpus-column", "all"])["gpu_hours"], "11");
    assert!(refusal(prometheus(&[("__name__=slurm_gpus_idle", 24)])).contains("no GPUs in use"));
    assert!(refusal("time,Idle GPUs\n2026-03-02,4\n2026-03-03,4\n").contains("Which column"));
}

#[test]
fn series_that_may_count_the_same_gpus_are_asked_about() {
    let two_metrics = prometheus(&[("__name__=slurm_gpus_alloc", 8), ("__name__=slurm_gpus_total", 32)]);
    let scraped_twice = prometheus(&[("pod=train instance=a", 8), ("pod=train instance=b", 8)]);

    assert_eq!(answered(two_metrics, "--series slurm_gpus_alloc")["gpu_hours"], "24");
    assert_eq!(answered(scraped_twice, "--repeats once")["gpu_hours"], "24");
    for machines in [["instance=a", "instance=b"], ["node=a", "node=b"]] {
        assert_eq!(usage(prometheus(&machines.map(|labels| (labels, 8))), &[])["gpu_hours"], "48");
    }
}

#[test]
fn stated_hours_and_counts_for_each_node_are_not_passed_over() {
    let days = |hours| format!("Date,GPUs,GPUh\n2026-10-05,8,{hours}\n2026-10-06,8,{hours}\n");

    assert_eq!(answered(days(20), "--gpus-column GPUh")["gpu_hours"], "40");
    assert_eq!(hours_and_peak(&usage(days(192), &[])), ["384", "8"]);
    assert_eq!(
        answered("date,gpus,share\n2026-10-05,2,0.5\n2026-10-06,1,1\n", "--times-column share")["gpu_hours"],
        "48"
    );
    assert_eq!(usage("date,nodes,GPUs/node\n2026-10-05,2,8\n2026-10-06,1,8\n", &[])["gpu_hours"], "576");
}

#[test]
fn a_reading_beside_the_count_makes_no_second_series_but_a_rack_does() {
    let rows =
        [(0, 300), (1, 310), (1, 320), (2, 330)].map(|(hour, watts)| format!("2026-11-01 0{hour}:00,4,{watts}\n"));
    let racks = [(8, 1), (8, 2), (9, 1), (9, 2)].map(|(hour, rack)| format!("2026-11-02 0{hour}:00,4,{rack}\n"));

    assert_eq!(hours_and_peak(&usage(format!("time,gpus,power\n{}", rows.concat()), &[])), ["16", "4"]);
    assert_eq!(hours_and_peak(&usage(format!("time,gpus,rack\n{}", racks.concat()), &[])), ["16", "8"]);
}

#[test]
fn a_row_may_cover_a_month_of_the_calendar() {
    for months in [["2026-01", "2026-02"], ["Jan 2026", "Feb 2026"], ["2026-01-01", "2026-02-01"]] {
        let series = format!("Month,GPUs\n{},1\n{},1\n", months[0], months[1]);
        assert_eq!(usage(series, &[])["gpu_hours"], "1416", "{months:?}");
    }
    assert_eq!(usage("Year,Month,GPU hours\n2026,7,4800\n2026,8,5200\n2026,9,6100\n", &[])["gpu_hours"], "16100");
}

#[test]
fn a_gap_is_asked_about_where_the_file_writes_its_zeros_or_lists_changes() {
    let changes = "time,gpus\n2026-03-02 00:00,4\n2026-03-02 01:00,8\n2026-03-02 03:00,2\n2026-03-02 13:00,0\n";

    assert_eq!(answered(changes, "--gaps held")["gpu_hours"], "40");
    assert_eq!(answered(changes, "--gaps idle")["gpu_hours"], "24");
}

#[test]
fn a_log_of_nvidia_smi_counts_the_gpus_that_are_busy_or_hold_memory() {
    let log = |index: [&str; 4]| {
        let hour = |hour| {
            let gpus = [(index[1], 90, 70_000), (index[2], 0, 70_000), (index[3], 0, 4)];
            gpus.map(|(at, busy, held)| format!("2026/10/05 {hour}:00:00.013, {at}H100, {busy} %, {held} MiB\n"))
                .concat()
        };
        format!("timestamp, {}name, utilization.gpu [%], memory.used [MiB]\n{}{}", index[0], hour(10), hour(11))
    };

    assert_eq!(hours_and_peak(&usage(log(["index, ", "0, ", "1, ", "2, "]), &[])), ["4", "2"]);
    assert_eq!(hours_and_peak(&usage(log([""; 4]), &[])), ["4", "2"]);
    assert!(refusal("index, utilization.gpu [%]\n0, 90 %\n").contains("nvidia-smi --query-gpu=timestamp"));
}
