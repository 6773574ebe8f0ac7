use super::ProviderNames;

#[test]
fn the_large_clouds_have_several_names() {
    let names = ProviderNames::default();
    let same = [
        ("AWS", "Amazon Web Services"),
        ("aws", "Amazon Web Services, Inc."),
        ("Amazon Web Services (AWS)", "Amazon Web Services EMEA SARL"),
        ("Azure", "Microsoft"),
        ("GCP", "Google Cloud"),
        ("Oracle Cloud Infrastructure", "OCI"),
        ("Provider A", "provider-a"),
    ];
    for (one, other) in same {
        assert!(names.are_same(one, other), "{one} and {other}");
    }
    let different = [("AWS", "Azure"), ("AWS", "AWS or Azure"), ("Amazon Rainforest GPUs", "AWS"), ("Cloud", "Web")];
    for (one, other) in different {
        assert!(!names.are_same(one, other), "{one} and {other}");
    }
}

#[test]
fn confirmed_names_are_one_also_by_way_of_a_third() {
    let mut names = ProviderNames::default();
    names.join("Reseller R", "Amazon Web Services");
    names.join("R Ltd", "Reseller R");
    assert!(names.are_same("AWS", "R Ltd"));

    names.part("AWS", "reseller r");

    assert!(!names.are_same("AWS", "R Ltd"));
    assert!(names.are_same("Reseller R", "R Ltd"));
}
