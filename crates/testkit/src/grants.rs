//! What template.yaml lets a role do in DynamoDB. Syntax that is not understood here is refused, not guessed at.

use std::sync::LazyLock;

use serde_yaml_ng::Value;
use wildmatch::WildMatch;

static TEMPLATE: LazyLock<Value> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../template.yaml");
    serde_yaml_ng::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
});

/// One statement of a policy.
#[derive(Debug, PartialEq)]
pub(crate) struct Grant {
    /// Such as `GetItem`.
    actions: Vec<String>,
    /// Such as `Work` or `Work/index/places`.
    resources: Vec<String>,
    leading_keys: Vec<WildMatch>,
}

impl Grant {
    /// `role` is the name of a resource in the template.
    pub(crate) fn all_of(role: &str) -> Vec<Self> {
        let policies = TEMPLATE["Resources"][role]["Properties"]["Policies"].as_sequence();
        let policies = policies.unwrap_or_else(|| panic!("template.yaml has no {role} with policies"));
        let statements = policies.iter().flat_map(|policy| each(&policy["PolicyDocument"]["Statement"]));
        statements.filter_map(Self::read).collect()
    }

    pub(crate) fn allows(&self, action: &str, resource: &str, partition: &str) -> bool {
        self.actions.iter().any(|granted| granted == action)
            && self.resources.iter().any(|granted| granted == resource)
            && self.leading_keys.iter().any(|pattern| pattern.matches(partition))
    }

    /// `None` if the statement is about another service.
    fn read(statement: &Value) -> Option<Self> {
        assert_eq!(statement["Effect"], "Allow", "only Allow is understood: {statement:?}");
        let actions = texts(&statement["Action"]).filter_map(|action| action.strip_prefix("dynamodb:"));
        let actions: Vec<String> = actions.map(str::to_owned).collect();
        (!actions.is_empty()).then(|| Self {
            actions,
            // From `!GetAtt Work.Arn` or `!Sub ${Work.Arn}/index/places`.
            resources: texts(&statement["Resource"])
                .map(|arn| arn.replace(['$', '{', '}'], "").replace(".Arn", ""))
                .collect(),
            leading_keys: statement.get("Condition").map_or_else(|| vec![WildMatch::new("*")], leading_keys),
        })
    }
}

/// What the policy for apps lets them call, such as `GET/v1/stories/*`.
pub(crate) fn app_routes() -> Vec<WildMatch> {
    let statements = each(&TEMPLATE["Resources"]["AppAccess"]["Properties"]["PolicyDocument"]["Statement"]);
    let arns = statements.iter().flat_map(|statement| {
        assert_eq!(statement["Effect"], "Allow", "only Allow is understood: {statement:?}");
        texts(&statement["Resource"])
    });
    arns.map(|arn| WildMatch::new(arn.split_once("/live/").unwrap().1)).collect()
}

fn leading_keys(condition: &Value) -> Vec<WildMatch> {
    let patterns = only(only(condition, "ForAllValues:StringLike"), "dynamodb:LeadingKeys");
    texts(patterns).map(WildMatch::new).collect()
}

fn only<'a>(mapping: &'a Value, key: &str) -> &'a Value {
    let value = mapping.as_mapping().filter(|all| all.len() == 1).and_then(|all| all.get(key));
    value.unwrap_or_else(|| panic!("only {key} is understood: {mapping:?}"))
}

/// IAM takes one value wherever it takes a list. A tagged list, such as `!If`, is one value.
fn each(value: &Value) -> &[Value] {
    match value {
        Value::Sequence(values) => values,
        one => std::slice::from_ref(one),
    }
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    each(value).iter().map(|one| one.as_str().unwrap_or_else(|| panic!("only text is understood: {one:?}")))
}

#[test]
fn the_browser_fetcher_has_the_grants_that_the_fetcher_is_tested_with() {
    assert_eq!(Grant::all_of("BrowserFetcherRole"), Grant::all_of("FetcherRole"));
}
