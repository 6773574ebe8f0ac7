//! Counts that are for a node, a task or a worker, or that count machines or shares.

use super::{answered, assert_notes, refusal, usage};

/// One job of ten hours for each row of further cells.
fn jobs(headings: &str, rows: &[&str]) -> String {
    let row = |(id, cells)| format!("{id},2026-10-05 08:00,2026-10-05 18:00,{cells}\n");
    format!("job,start,end,{headings}\n{}", rows.iter().enumerate().map(row).collect::<String>())
}

fn hours(headings: &str, rows: &[&str]) -> serde_json::Value {
    usage(jobs(headings, rows), &[])["gpu_hours"].clone()
}

#[test]
fn a_count_for_each_node_task_or_worker_is_multiplied_by_their_number() {
    for headings in [
        "nodes,GPUs/node",
        "NNodes,GPUs (per node)",
        "ntasks,gpus_per_task",
        "Workers,GPUs each worker",
        "replicas,gpu_per_replica",
        "worker_count,worker_gpus",
        "num_hosts,acceleratorsPerHost",
        "Quantity,GPUs each",
        "Knoten,GPUs pro Knoten",
    ] {
        assert_eq!(hours(headings, &["4,8", "1,2"]), "340", "{headings}");
    }
    assert_eq!(hours("nodes,tasks_per_node,gpus_per_task", &["2,4,2"]), "160");
    assert_eq!(hours("NodeList,Gres", &["\"gpu[01-03]\",gpu:a100:4"]), "120");
    assert_eq!(hours("node,gpus_per_node", &["a,8", "b,8"]), "160");
    assert_eq!(answered(jobs("size,gpus_per_node", &["4,8"]), "--times-column size")["gpu_hours"], "320");
}

#[test]
fn a_plain_count_beside_nodes_is_asked_about_unless_the_file_settles_it() {
    let open = jobs("nodes,gpus", &["2,4", "1,1"]);

    assert!(refusal(&open).contains("each node"));
    assert_eq!(answered(&open, "--times-column nodes")["gpu_hours"], "90");
    assert_eq!(answered(&open, "--ignore-column nodes")["gpu_hours"], "50");
    assert!(refusal(jobs("workers,gpus", &["4,1"])).contains("each worker"));
    assert_eq!(hours("nodes,gpus", &["1,4", "1,8"]), "120");
    assert_eq!(hours("nodes,gpus", &["4,32", "2,8"]), "400", "no node has 32 GPUs");
    assert_eq!(hours("nodes,total_gpus", &["2,4"]), "40");
    assert_eq!(hours("nodes,ntasks,gpus", &["1,32,4"]), "40", "no node has 128 GPUs");
    assert_eq!(hours("nodes,gpus,gpus_per_node", &["2,8,4"]), "80");
    assert_eq!(hours("nodes,gpus,gpu_hours", &["2,4,40"]), "40");
    assert_eq!(usage(jobs("nodes,gpus,gpu_hours", &["2,4,80"]), &[])["peak_gpus"], "8");
}

#[test]
fn a_cell_may_count_machines() {
    for (cell, gpu_hours) in [
        ("2x8 H100", "160"),
        ("2 x (8 x H100)", "160"),
        ("4 nodes x 8 GPUs", "320"),
        ("8x A100 80 GB", "80"),
        ("2x p4d.24xlarge", "160"),
        ("Standard_ND96isr_H100_v5 x 3", "240"),
        ("2 x a2-highgpu-4g", "80"),
        ("\"0,1,2,3\"", "40"),
    ] {
        assert_eq!(hours("GPUs", &[cell]), gpu_hours, "{cell}");
    }
    assert_eq!(hours("GPUs", &["\"0,1\"", "\"0,1,2\"", "3"]), "60");
    assert_eq!(hours("instance_type,instance_count", &["ml.p5.48xlarge,2", "m5.large,9"]), "160");
    assert_eq!(answered(jobs("GPUs,gpu_type", &["2,p4d.24xlarge"]), "--times-column gpu_type")["gpu_hours"], "160");
    assert_eq!(hours("GPUs,gpu_type", &["8,8x H100"]), "80");
    for unknown in ["2x DGX H100", "2x H100 nodes", "2x g9.48xlarge", "\"2 nodes, 16 GPUs\""] {
        assert!(refusal(jobs("GPUs", &[unknown])).contains("--instance-gpus"), "{unknown}");
    }
    assert_eq!(usage(jobs("GPUs", &["2x DGX H100"]), &["--instance-gpus", "dgx h100=8"])["gpu_hours"], "160");
}

#[test]
fn a_column_of_shares_is_asked_about_and_a_slice_is_applied() {
    for (heading, half) in [
        ("gpu_fraction", "0.5"),
        ("GPU share (%)", "50"),
        ("gpu_milli", "500"),
        ("gpu_share_pct", "50"),
        ("share", "1/2"),
    ] {
        let table = jobs(&format!("gpus,{heading}"), &[&format!("1,{half}")]);
        assert!(refusal(&table).contains("--times-column"), "{heading}");
        assert_eq!(usage(&table, &["--times-column", heading])["gpu_hours"], "5", "{heading}");
    }
    assert_eq!(hours("gpus,gpu_fraction,GPU util %", &["2,1,35"]), "20");
    let sliced = usage(jobs("gpus,gpu_type", &["7,A100 1g.5gb"]), &[]);
    assert_eq!(sliced["gpu_hours"], "10");
    assert_notes(&sliced, "MIG");
}

#[test]
fn figures_that_may_be_percentages_or_indexes_are_asked_about() {
    assert_eq!(answered(jobs("gpus", &["100", "50", "800"]), "--values percent")["gpu_hours"], "95");
    assert_eq!(answered(jobs("gpu", &["0", "1", "2", "3"]), "--gpus-each 1")["gpu_hours"], "40");
    assert_eq!(answered(jobs("gpu", &["0", "1", "2", "3"]), "--gpus-column gpu")["gpu_hours"], "60");
}

#[test]
fn gpu_time_may_be_in_any_unit() {
    for (heading, amount) in
        [("gpu_seconds", "86400"), ("GPU time (min)", "1440"), ("GPU-days", "1"), ("GPUh", "24"), ("GPU-Stunden", "24")]
    {
        assert_eq!(hours(heading, &[amount]), "24", "{heading}");
    }
}

#[test]
fn a_table_of_runs_without_a_count_asks_how_many_each_had() {
    let runs = "Name,State,Created,Runtime (s)\nwise-owl,finished,2026-10-05T08:00:00Z,7200\n";

    assert!(refusal(runs).contains("How many did each job have? Settle it with --gpus-each N"));
    assert_eq!(usage(runs, &["--gpus-each", "4"])["gpu_hours"], "8");
    assert_eq!(usage("name,duration,gpus\nwise-owl,2h,4\n", &[])["gpu_hours"], "8");
}
