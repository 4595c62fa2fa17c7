//! The OpenAPI document, made from the routes' own types. docs/openapi.json is a copy.

use axum::Json;
use serde_json::{Map, Value, json};
use utoipa::OpenApi;

use super::{Problem, access, atom, editing, editions, operator, record, removals, stories, story_changes};

#[derive(OpenApi)]
#[openapi(
    paths(
        stories::list,
        atom::feed,
        stories::one,
        stories::mark_shown,
        stories::take_down,
        story_changes::list,
        editions::list,
        editions::one,
        editing::list,
        editing::edit,
        editing::retry_all,
        record::one,
        removals::list,
        serve
    ),
    components(schemas(Problem))
)]
struct Document;

/// The OpenAPI description of the data API, as JSON.
pub fn openapi() -> Value {
    let document = Document::openapi()
        .merge_from(super::prices::document())
        .merge_from(super::sources::Document::openapi())
        .merge_from(operator::Document::openapi());
    let mut document = json!(document);
    document["info"] = json!({
        "title": "Mannerly",
        "version": "1",
        "description": "Checked summaries and price history. Fields and routes may be added within a version.",
    });
    document["components"]["securitySchemes"] = json!({
        "token": { "type": "http", "scheme": "bearer", "description": "With `mannerly serve`: the operator's." },
        "appToken": { "type": "http", "scheme": "bearer", "description": "With `mannerly serve`: an app's." },
        "iam": {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": "On AWS: Signature Version 4, for the service execute-api.",
        },
    });
    document["security"] = json!([{ "token": [] }, { "iam": [] }]);
    for (route, methods) in entries(&mut document["paths"]) {
        entries(methods).for_each(|(method, operation)| describe_access(method, route, operation));
    }
    members(&mut document["paths"]).flat_map(members).for_each(describe_errors);
    members(&mut document["components"]["schemas"]).for_each(join_parts);
    document
}

/// A type with a flattened field comes as `allOf` its parts, and client generators do better with one object.
fn join_parts(schema: &mut Value) {
    let Some(Value::Array(parts)) = schema.as_object_mut().and_then(|it| it.remove("allOf")) else { return };
    let properties: Map<_, _> = parts
        .iter()
        .filter_map(|part| part["properties"].as_object())
        .flatten()
        .map(|(name, it)| (name.clone(), it.clone()))
        .collect();
    let required: Vec<_> = parts.iter().filter_map(|part| part["required"].as_array()).flatten().collect();
    (schema["type"], schema["properties"], schema["required"]) =
        (json!("object"), json!(properties), json!(required));
}

fn describe_access(method: &str, route: &str, operation: &mut Value) {
    if access::is_for_apps(&method.to_uppercase(), route) {
        operation["security"] = json!([{ "appToken": [] }, { "token": [] }, { "iam": [] }]);
    } else {
        operation["responses"]["403"] =
            json!({ "description": "The caller is an app, and this is the operator's" });
    }
}

/// Any route may refuse a caller or lose its store, and every error has the same body.
fn describe_errors(operation: &mut Value) {
    let responses = &mut operation["responses"];
    responses["401"] = json!({ "description": "The token is missing or wrong. On AWS, this is a 403" });
    if responses["503"].is_null() {
        responses["503"] = json!({ "description": "The store is not answering; try again" });
    }
    for (status, response) in responses.as_object_mut().into_iter().flatten() {
        if status.starts_with(['4', '5']) {
            response["content"] = json!({ "application/problem+json": { "schema": { "$ref": "#/components/schemas/Problem" } } });
        }
    }
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    entries(object).map(|(_, member)| member)
}

fn entries(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}

/// Get this document
#[utoipa::path(get, path = "/v1/openapi.json", operation_id = "getOpenApi", tag = "meta", responses(
    (status = 200, description = "The OpenAPI document", body = Object),
))]
pub(super) async fn serve() -> Json<Value> {
    Json(openapi())
}
