use reqwest::Method;

use crate::running::Running;

#[tokio::test]
async fn a_publication_gets_its_weight_and_maximum_age_from_the_form_or_a_file() {
    let server = Running::serve("news").await;
    let add = |terms: &str| {
        let request = server.request(Method::POST, "/console/sources").bearer_auth(&server.token);
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        server.follow(request.body(format!("addresses=a.test&{terms}")))
    };
    let page = add("weight=11&max_age=7d").await;
    assert!(page.contains("Nothing was added: weight") && page.contains("value=\"7d\""), "{page}");
    let page = add("weight=2&max_age=7d").await;
    assert!(page.contains("Weight 2") && page.contains("No articles older than 7 days"), "{page}");
    let page = add("weight=&max_age=none").await;
    assert!(page.contains("Weight 2") && !page.contains("No articles older"), "{page}");

    let page =
        server.follow(server.upload("/console/sources/import", "url,weight\na.test,3\nb.test,many")).await;
    for words in ["Weight 3", "maximum age of 1 source is set", "Line 3"] {
        assert!(page.contains(words), "{words}: {page}");
    }
}
