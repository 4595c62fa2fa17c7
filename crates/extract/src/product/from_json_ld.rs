//! JSON-LD into the graph.

use scraper::Html;
use serde_json::{Map, Value as Json};

use super::graph::{self, Graph, Kind, Syntax, Value};
use crate::{entities, json_ld};

pub(super) fn read(html: &Html, graph: &mut Graph) {
    let mut reader = Reader { graph, listed: Vec::new() };
    for json in json_ld::in_page(html) {
        reader.value(&json, None, Relation::Own);
    }
    for id in &reader.listed {
        reader.graph.mark_secondary(id);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Own,
    /// In a list or a relation, which also marks as secondary a product that is only referred to by id.
    Listed,
    /// In a review or a breadcrumb, which refer to the page's own product as well.
    Mentioned,
}

struct Reader<'g> {
    graph: &'g mut Graph,
    listed: Vec<String>,
}

impl Reader<'_> {
    fn value(&mut self, json: &Json, slot: Option<(usize, &'static str)>, relation: Relation) {
        let value = match json {
            Json::Array(members) => {
                return members.iter().for_each(|member| self.value(member, slot, relation));
            }
            Json::Object(map) => match map.get("@value").or_else(|| map.get("@list")) {
                Some(inner) => return self.value(inner, slot, relation),
                // PHP writes a list that has gaps as an object with numbers for keys.
                None if is_numbered_list(map) => {
                    let members = map.iter().filter(|(key, _)| key.parse::<u32>().is_ok());
                    return members.for_each(|(_, member)| self.value(member, slot, relation));
                }
                None => self.object(map, relation),
            },
            _ if slot.is_none() => None,
            // Text that passed through two templates is escaped twice.
            Json::String(text) => Value::from_text(&entities::decode(&entities::decode(text))),
            Json::Number(number) => Some(Value::Number(number.to_string())),
            Json::Bool(flag) => Some(Value::Text(flag.to_string())),
            Json::Null => None,
        };
        if let Some(((node, property), value)) = slot.zip(value) {
            self.graph.add_value(node, property, value);
        }
    }

    fn object(&mut self, map: &Map<String, Json>, relation: Relation) -> Option<Value> {
        let id = map.get("@id").and_then(Json::as_str);
        if let Some(id) = id.filter(|_| map.keys().all(|key| key == "@id" || key == "@type")) {
            if relation == Relation::Listed {
                self.listed.push(id.to_owned());
            }
            return Value::from_text(id);
        }
        let kind = match map.get("@type").or_else(|| map.get("type")) {
            Some(Json::Array(types)) => Kind::of(types.iter().filter_map(Json::as_str)),
            other => Kind::of(other.and_then(Json::as_str).into_iter()),
        };
        let node = self.graph.add_node(kind, Syntax::JsonLd, relation != Relation::Own)?;
        for (key, json) in map.iter().filter(|(key, _)| *key != "@context") {
            let term = graph::term(key);
            let relation = match term.as_str() {
                _ if kind == Kind::Breadcrumbs => Relation::Mentioned,
                "itemreviewed" => Relation::Mentioned,
                term if relation == Relation::Own && graph::is_for_other_products(term) => Relation::Listed,
                // What a listed product refers to, such as its group, is not itself listed.
                _ if relation == Relation::Listed && kind == Kind::Product => Relation::Mentioned,
                _ => relation,
            };
            self.value(json, graph::property(&term).map(|property| (node, property)), relation);
        }
        if let Some(id) = id {
            self.graph.define(id, node);
        }
        Some(Value::Node(node))
    }
}

/// A plugin that takes such a list for an object may have added a currency to it.
fn is_numbered_list(map: &Map<String, Json>) -> bool {
    let numbered = map.keys().filter(|key| key.parse::<u32>().is_ok()).count();
    numbered + usize::from(numbered > 0 && map.contains_key("priceCurrency")) == map.len()
}
