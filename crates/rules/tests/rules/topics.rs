use mannerly_rules::{Policy, Preset};

use crate::{policy, policy_file};

#[test]
fn topics_are_a_list_or_a_table_of_keywords_and_are_printed_back() {
    for (keys, names, keywords) in [
        ("", &["product decisions"][..], &[][..]),
        ("summary = { topic = 'ferries', topics = [], keywords = ['quay'] }", &["ferries"], &["quay"]),
        ("summary.topics = [' transport', 'Bolig og leie']", &["Bolig og leie", "transport"], &[]),
        ("summary.topics = { style = ['hat'], 'U.S.' = [] }", &["U.S.", "style"], &["U.S.", "hat"]),
        ("summary = { topics = ['bus'], style = \"Plain.\\nShort.\" }", &["bus"], &[]),
    ] {
        let policy = policy("news", keys);
        assert_eq!((&*policy.summary.topic_names(), &*policy.summary.all_keywords()), (names, keywords));
        assert_eq!(Policy::parse(policy.effective().as_bytes()), Ok(policy));
    }
}

#[test]
fn faulty_topics_are_told_their_remedy() {
    let many: Vec<String> = (0..17).map(|number| number.to_string()).collect();
    for (keys, remedy) in [
        ("topics = 'bus, ferry'", "write a list, such as"),
        ("topics = [{ name = 'bus' }]", "or a table, such as"),
        ("topics = { bus = 'fare, stop' }", "write the topic's keywords"),
        ("topics = { bus = { keywords = ['fare'] } }", "write the topic's keywords"),
        ("topics = { bus = [], style = 'Plain.' }", "move it above [summary.topics]"),
        ("topics = { bus = [], keywords = ['fare'] }", "move it above [summary.topics]"),
        ("topics = ['Bus', 'bus']", "twice"),
        ("topics = [' ']", "needs a name"),
        ("topics = ['bus'], topic = 'ferries'", "takes the place of summary.topic"),
        (&format!("topics = {many:?}"), "17 topics; give at most 16"),
        (&format!("topics = ['{}']", "ø".repeat(121)), "242 bytes together"),
        (&format!("style = '{}'", "a".repeat(1001)), "at most 1000 characters"),
    ] {
        let file = policy_file("news", &format!("summary = {{ {keys} }}"));
        let error = Policy::parse(file.as_bytes()).expect_err(keys).to_string();
        assert!(error.starts_with("line 2: ") && error.contains(remedy), "{error}");
    }
}

#[test]
fn the_starters_models_work_once_their_marks_are_removed() {
    let starter = Policy::starter(Preset::News, "TestBot", "https://bot.example/about", "bot@bot.example");
    let lines =
        starter.lines().map(|line| line.strip_prefix('#').filter(|it| !it.starts_with(' ')).unwrap_or(line));
    let summary = Policy::parse(lines.collect::<Vec<_>>().join("\n").as_bytes()).unwrap().summary;
    assert!(summary.writer.is_some() && summary.checker.is_some() && summary.style.is_some());
    assert_eq!(summary.topic_names(), ["housing", "transport"]);
}
