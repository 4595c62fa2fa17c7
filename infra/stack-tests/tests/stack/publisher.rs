//! A publisher's mail and form, on a stack that is crawling their site.

use mannerly_testkit::visitor::Visitor;
use serde_json::{Value, json};

use crate::harness::{Bot, TestStack, eventually, infra_stack};

fn mime(from: &str, html: &str) -> String {
    format!(
        "Authentication-Results: amazonses.com; spf=pass; dkim=pass; dmarc=pass\r\n\
         From: =?iso-8859-1?Q?Kari_S=F8r?= <{from}>\r\nTo: a@bot.example\r\nSubject: Roboten deres\r\n\
         MIME-Version: 1.0\r\nContent-Type: multipart/alternative; boundary=b\r\n\r\n\
         --b\r\nContent-Type: text/html; charset=iso-8859-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
         <p>Hei,</p><p>{html}</p><p>Mvh<br>Kari</p>\r\n--b--\r\n"
    )
}

/// Does what the receipt rule does: stores the mail, then calls the function with SES's event.
pub(crate) async fn deliver(stack: &TestStack, from: &str, html: &str, dmarc: &str) {
    let id = format!("{:032x}", fastrand::u128(..));
    let put =
        aws_sdk_s3::Client::new(&stack.config).put_object().bucket(stack.aws.output("MailBucket").unwrap());
    put.key(&id).body(mime(from, html).into_bytes().into()).send().await.unwrap();
    let event = json!({ "Records": [{ "eventSource": "aws:ses", "eventVersion": "1.0", "ses": {
        "mail": { "messageId": id, "source": from, "commonHeaders": { "from": [format!("Kari Sør <{from}>")] } },
        "receipt": {
            "recipients": ["a@bot.example"],
            "spfVerdict": { "status": "PASS" },
            "dkimVerdict": { "status": "PASS" },
            "dmarcVerdict": { "status": dmarc },
            "action": { "type": "Lambda", "invocationType": "Event" },
        },
    }}]});
    call(stack, &event).await;
}

async fn call(stack: &TestStack, event: &Value) {
    let function = stack.function("optout-api");
    let call =
        function.lambda.invoke().function_name(&function.name).payload(event.to_string().into_bytes().into());
    eventually("the account has room for the call", async || {
        let Ok(answer) = call.clone().send().await else { return false };
        let said = answer.payload.map(|said| String::from_utf8_lossy(said.as_ref()).into_owned());
        assert_eq!(answer.function_error, None, "{said:?}");
        true
    })
    .await;
}

/// The emulator's SES is in the sandbox, where both ends of a mail must be verified.
pub(crate) async fn verify(stack: &TestStack, recipient: &str) {
    let ses = aws_sdk_sesv2::Client::new(&stack.config);
    for address in ["a@bot.example", recipient] {
        if let Err(error) = ses.create_email_identity().email_identity(address).send().await {
            assert!(error.into_service_error().is_already_exists_exception());
        }
    }
}

/// The emulator's own host name for an API is no valid one, so this moves the routes under a path.
async fn public_url(stack: &TestStack) -> String {
    let endpoint = stack.aws.output("PublisherUrl").unwrap();
    let api = endpoint.trim_start_matches("http://").split('.').next().unwrap();
    let url = format!("{}/_aws/execute-api/{api}/$default", stack.config.endpoint_url().unwrap());
    let was = stack.function("optout-api").set_variable("PUBLIC_URL", Some(url.clone())).await;
    assert_eq!(was, Some(endpoint));
    url
}

/// The mail that the emulator's SES was asked to send to `address`.
#[expect(clippy::disallowed_methods, reason = "this asks the emulator, not a website")]
pub(crate) async fn sent_to(stack: &TestStack, address: &str) -> Vec<String> {
    let log = reqwest::get(format!("{}/_ministack/ses/messages", stack.config.endpoint_url().unwrap())).await;
    let log: Value = serde_json::from_str(&log.unwrap().text().await.unwrap()).unwrap();
    let all = log["messages"].as_object().unwrap().values().flat_map(|sent| sent.as_array().unwrap());
    all.map(Value::to_string).filter(|mail| mail.contains(address)).collect()
}

#[tokio::test]
async fn a_genuine_mail_stops_a_crawl_under_way_and_a_forged_one_does_not() {
    let bot = Bot::news(&[], 1, 150).await;
    let (stack, paper) = (&bot.stack, &bot.sites[0]);
    let (sender, stop) =
        (format!("{}@paper0.test", stack.name), "Vennligst slutt =E5 crawle nettstedet v=E5rt.");
    verify(stack, &sender).await;
    let publisher = async {
        eventually("the crawl is under way", async || !paper.page_requests().is_empty()).await;
        deliver(stack, &sender, "Please stop crawling paper0.test.", "FAIL").await;
        deliver(stack, "kari@rival.test", "Please stop crawling paper0.test.", "PASS").await;
        let after_forgeries = paper.request_count();
        eventually("the crawl goes on", async || paper.request_count() >= after_forgeries + 3).await;
        deliver(stack, &sender, stop, "PASS").await;
        let after_opt_out = paper.request_count();
        deliver(stack, &sender, stop, "PASS").await;
        after_opt_out
    };
    let ((), after_opt_out) = tokio::join!(bot.crawl(), publisher);
    // One request may start within the second that is promised.
    assert!(paper.request_count() <= after_opt_out + 1 && paper.page_requests().len() < paper.pages.len());
    let list = stack.run(&["optout", "list"]).await;
    assert!(list.contains(&sender) && list.contains("mail that passed DMARC"), "{list}");
    assert_eq!(stack.run(&["optout", "review"]).await.matches("waits for review").count(), 2);
    assert_eq!(sent_to(stack, &sender).await.len(), 1);

    stack.run(&["articles", "mark-shown", &paper.pages[0]]).await;
    let before = stack.export("articles").await.len();
    deliver(stack, &sender, &format!("Please take down {} and {}", paper.pages[0], paper.pages[1]), "PASS")
        .await;
    assert_eq!(stack.export("articles").await.len(), before - 2);
}

#[tokio::test]
async fn the_form_works_from_start_to_finish_in_chromium() {
    let stack = TestStack::deploy(&[]).await;
    stack.push_policy("news", "").await;
    let (origin, address) = (public_url(&stack).await, format!("{}@avis.test", stack.name));
    verify(&stack, &address).await;
    let visitor = Visitor::arrive().await;
    visitor.open(&format!("{origin}/bot")).await;
    visitor.read_until("TestBot").await;
    visitor.open(&format!("{origin}/optout")).await;
    visitor.fill("Domains", "avis.test").await;
    visitor.tick("Also remove all that was kept").await;
    visitor.fill("email", &address).await;
    visitor.press_until("We have mailed you a link").await;

    let mail = sent_to(&stack, &address).await.remove(0);
    visitor.open(mail[mail.find(&origin).unwrap()..].split('\\').next().unwrap()).await;
    visitor.read_until("Nothing has changed yet").await;
    assert_eq!(stack.run(&["optout", "list"]).await, "");
    visitor.press_until("Your request is done").await;
    assert!(stack.run(&["optout", "list"]).await.contains("a link mailed to the domain"));
    visitor.leave().await;
}

#[tokio::test]
async fn a_gray_mail_is_answered_with_a_link_on_which_its_sender_has_all_removed() {
    let bot = Bot::news(&[], 1, 3).await;
    bot.crawl().await;
    let stack = &bot.stack;
    let (origin, sender) = (public_url(stack).await, format!("{}@paper0.test", stack.name));
    verify(stack, &sender).await;
    deliver(stack, &sender, "Please stop crawling paper0.test.", "GRAY").await;
    assert_eq!(stack.run(&["optout", "list"]).await, "");

    let (visitor, mail) = (Visitor::arrive().await, sent_to(stack, &sender).await.remove(0));
    visitor.open(mail[mail.find(&origin).unwrap()..].split('\\').next().unwrap()).await;
    visitor.tick("Opt out, and remove").await;
    visitor.press_until("We have your confirmation").await;
    visitor.leave().await;
    // The schedule's call, which finishes the purge if the visit had no time to.
    call(stack, &json!({ "source": "aws.events" })).await;
    assert!(stack.export("articles").await.is_empty());
    assert!(stack.run(&["optout", "review"]).await.is_empty());
}

/// The emulator has no receipt rules or lifecycles, so this reads the template.
#[tokio::test]
async fn the_rule_stores_each_mail_before_it_calls_and_can_join_an_existing_set() {
    let template: Value = serde_json::from_str(&infra_stack(&["template"]).await).unwrap();
    let properties = |name: &str| &template["Resources"][name]["Properties"];
    let actions = &properties("MailRule")["Rule"]["Actions"];
    assert_eq!(actions[0], json!({ "S3Action": { "BucketName": { "Ref": "MailBucket" } } }));
    assert_eq!(actions[1]["LambdaAction"]["FunctionArn"], json!({ "Fn::GetAtt": ["OptoutApi", "Arn"] }));
    assert_eq!(properties("MailRule")["RuleSetName"]["Fn::If"][2], json!({ "Ref": "ReceiptRuleSet" }));
    // Whoever can call the function can state a verdict.
    assert_eq!(properties("MailPermission")["SourceAccount"], json!({ "Ref": "AWS::AccountId" }));
    assert_eq!(properties("MailBucket")["LifecycleConfiguration"]["Rules"][0]["ExpirationInDays"], 90);
}
