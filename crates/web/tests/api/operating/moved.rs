//! The routes at a place that the bot is leaving.

use mannerly_engine::{Control, RelocationPhase, Runs};
use mannerly_testkit::world::World;
use mannerly_web::api::openapi;

use super::Operator;
use crate::contract::assert_problem;

#[tokio::test]
async fn every_route_says_where_the_bot_went_until_the_move_is_called_off() {
    let world = World::news("");
    let (operator, runs) = (Operator::of(&world), Runs::new(&world.store));
    let leave = |control: &mut Control| control.relocate(1, "the stack prod", RelocationPhase::Leaving);
    runs.change_control(leave).await.unwrap();
    for (path, methods) in openapi()["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let answer = operator.call(&method.to_uppercase(), &path.replace(['{', '}'], ""), "{}").await;
            assert_problem(&answer, 503, "being moved to the stack prod");
        }
    }
    runs.change_control(Control::settle).await.unwrap();
    assert_eq!(operator.get("/v1/status").await["paused"], false);
}
