use mannerly_rules::{EventType, Policy};

use crate::{policy, policy_file};

const URL: &str = "url = 'https://app.example/hooks/T0KEN?code=T0KEN'";

fn refusal(preset: &str, keys: &str) -> String {
    Policy::parse(policy_file(preset, keys).as_bytes()).expect_err(keys).to_string()
}

#[test]
fn neither_preset_has_an_endpoint() {
    assert!(["news", "prices"].iter().all(|preset| policy(preset, "").webhooks.endpoints.is_empty()));
}

#[test]
fn endpoints_are_read_and_printed_back() {
    let policy = policy(
        "prices",
        &format!(
            "[webhooks.endpoints.pager]\n{URL}\nevents = ['warning.ended', 'Warning.Started', 'warning.ended']\n\
             [webhooks.endpoints.app]\n{URL}\nevents = ['prices.changed']\nprice_kinds = ['rise', 'drop']\nbatch = 1"
        ),
    );
    let [app, pager] = policy.webhooks.endpoints.as_slice() else { panic!("{:?}", policy.webhooks) };
    assert_eq!((app.name.as_str(), app.price_kinds.as_slice(), app.batch), ("app", &["drop", "rise"][..], 1));
    assert_eq!(pager.events, [EventType::WarningStarted, EventType::WarningEnded].into());
    assert_eq!(Policy::parse(policy.effective().as_bytes()), Ok(policy));
}

#[test]
fn a_mistake_is_named_with_its_remedy_and_never_with_the_address_or_a_secret() {
    let events = "events = ['warning.started']";
    let app = |keys: String| format!("[webhooks.endpoints.app]\n{keys}");
    for (keys, words) in [
        (app(events.into()), "webhooks.endpoints.app.url is missing"),
        (app(URL.into()), "webhooks.endpoints.app.events is missing"),
        (app(format!("{URL}\nevents = []")), "one or more of prices.changed, edition.published"),
        (app(format!("{URL}\nevents = 'warning.started'")), "write a list"),
        (app(format!("{URL}\nevents = ['price.changed']")), "\"prices.changed\", if that is meant"),
        (
            app(format!("{URL}\nevents = ['edition.published']")),
            "line 4: webhooks.endpoints.app.events has edition",
        ),
        (app(format!("{URL}\n{events}\nprice_kinds = ['cheaper']")), "one or more of drop, new_low"),
        (app(format!("{URL}\n{events}\nbatch = 201")), "from 1 to 200"),
        (app(format!("{URL}\nevent = []")), "did you mean events?"),
        (app(format!("{URL}\n{events}\nsecret = 'T0KEN'")), "`mannerly webhooks secret app`"),
        (app(format!("{URL}\nevents = ['whsec_T0KEN']")), "a policy is not secret"),
        (app(format!("url = 'https://me:T0KEN@app.example/'\n{events}")), "no user, password"),
        (app(format!("url = 'app.example/T0KEN'\n{events}")), "an http or https address"),
        (format!("[webhooks.endpoints.'../T0KEN']\n{URL}\n{events}"), "lower-case letters"),
        (format!("[webhooks.app]\n{URL}\n{events}"), "write [webhooks.endpoints.NAME]"),
        (format!("[webhooks]\n{URL}"), "write [webhooks.endpoints.NAME]"),
        (format!("[webhooks.endpoints]\n{URL}"), "write [webhooks.endpoints.NAME]"),
        (format!("[[webhooks.endpoints]]\n{URL}"), "write [webhooks.endpoints.NAME]"),
        ((0..17).map(|n| format!("[webhooks.endpoints.e{n}]\n{URL}\n{events}\n")).collect(), "over 16"),
    ] {
        let refusal = refusal("prices", &keys);
        assert!(refusal.contains(words) && !refusal.contains("T0KEN"), "{keys}\n{refusal}");
    }
}
