mod products;
mod rebuild;

use mannerly_crawl::items::Items;
use mannerly_extract::Offer;
use mannerly_testkit::sites::url;

use super::ledger::{GTIN, Ledger, day, news, offer, product, sold_out, with};

fn named(name: &str, price: u32) -> Offer {
    with(offer(price), |offer| offer.name = Some(name.into()))
}

fn gtin(number: usize) -> String {
    let mut all = (0..10).map(|check| format!("021{number:09}{check}"));
    all.find(|digits| digits.parse::<mannerly_extract::Gtin>().is_ok()).unwrap()
}

/// One variant of the shoe, with codes of its own.
fn shoe(number: usize, color: &str, size: usize) -> Offer {
    with(named("Trail shoe", 100), |offer| {
        (offer.variant, offer.gtin) = (format!("sku:{number}"), gtin(number).parse().ok());
        (offer.sku, offer.mpn) = (Some(format!("TS-{number:03}-X")), Some(format!("M{number:03}/B")));
        (offer.color, offer.size) = (Some(color.into()), Some(size.to_string()));
    })
}

async fn found(ledger: &Ledger, text: &str) -> Vec<String> {
    let (mut names, mut after) = (Vec::new(), None);
    loop {
        let page = ledger.store.search_products(text, after.as_deref(), 2).await.unwrap();
        names.extend(page.hits.into_iter().map(|hit| hit.offer.name.unwrap()));
        after = page.next;
        if after.is_none() {
            names.sort();
            return names;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn products_are_found_by_the_starts_of_their_words() {
    let ledger = Ledger::on(2);
    let names = ["Blåtind boot", "Boot wax for boots", "Red boots", "Red kettle", "Чайник"];
    for (number, name) in names.iter().enumerate() {
        ledger.see(&format!("a.test/{number}"), 0, named(name, 100)).await;
    }
    assert_eq!(found(&ledger, "").await, names);
    assert_eq!(found(&ledger, "BOOT").await, names[..3]);
    assert_eq!(found(&ledger, "boo, red!").await, ["Red boots"]);
    assert_eq!(found(&ledger, "blatind").await, ["Blåtind boot"]);
    assert_eq!(found(&ledger, "чай").await, ["Чайник"]);
    assert!(found(&ledger, "%?").await.is_empty());
    ledger.see("a.test/3", 1, named("Green kettle", 100)).await;
    assert_eq!(found(&ledger, "red").await, ["Red boots"]);
    assert_eq!(found(&ledger, "kettle").await, ["Green kettle"]);
    for cursor in ["0 zzz", "0.0.1.zzz", "0.0.9.red", "7.0.1.red~", "0.0.1.red\u{7f}", "é", "0 "] {
        assert_eq!(ledger.store.search_products("red", Some(cursor), 9).await.unwrap().hits.len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn browsing_goes_by_name_and_a_words_hits_are_spread_over_all_names() {
    let ledger = Ledger::on(2);
    for (number, colour) in (0..).zip(["Black", "White"].repeat(20)) {
        ledger.see(&format!("a.test/{number}"), 0, named(&format!("{colour} tent"), 100)).await;
    }
    for (text, has_white) in [("", false), ("tent", true)] {
        let hits = ledger.store.search_products(text, None, 20).await.unwrap().hits;
        assert_eq!(hits.iter().any(|hit| hit.offer.name.as_deref() == Some("White tent")), has_white);
    }
}

#[tokio::test(start_paused = true)]
async fn a_purge_leaves_nothing_of_a_domain_and_all_of_the_others() {
    let ledger = Ledger::on(2);
    let looks = || [100, 90].map(|price| with(offer(price), |offer| offer.gtin = GTIN.parse().ok()));
    ledger.daily("a.test/1", looks()).await;
    ledger.daily("notshop.a.test/1", looks()).await;
    ledger.meter.reset();
    ledger.daily("shop.a.test/1", looks()).await;
    ledger.daily("eu.shop.a.test/1", looks()).await;
    assert_eq!(ledger.store.purge_prices(&"shop.a.test".parse().unwrap()).await.unwrap(), 2);
    let written = ledger.meter.written.lock().unwrap().clone();
    for (key, _) in written {
        let left = ledger.meter.get(&key).await.unwrap();
        assert!(left.is_none_or(|item| !item.body.contains("shop.a.test")), "{key:?}");
    }
    assert_eq!(product(&ledger.store, GTIN).await.unwrap().markets[0].shops.len(), 2);
    assert_eq!((found(&ledger, "boot").await.len(), news(&ledger.store).await.len()), (2, 2));
    assert_eq!(ledger.store.purge_prices(&"a.test".parse().unwrap()).await.unwrap(), 2);
    assert_eq!((found(&ledger, "").await.len(), news(&ledger.store).await.len()), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn a_word_is_found_however_it_is_spaced_accented_or_cased() {
    let ledger = Ledger::on(2);
    let cases: [(&str, &[&str], &[&str]); 10] = [
        ("Drill RB-100", &["RB100", "rb 100", "rb-1", "100 drill", "ＲＢ１００"], &["rb1000", "b100"]),
        ("Saw QX200", &["QX-200", "qx 200 saw", "saw qx‑200"], &["qx-201"]),
        ("Card RTX 4070 12 GB", &["rtx4070", "RTX-4070", "12gb"], &["cardrtx"]),
        ("Sony WH-CH720N", &["whch720n", "sony WH-CH-720-N", "ch720"], &[]),
        ("Łódź mug", &["lodz", "ŁÓDŹ", "Lo\u{301}dz"], &[]),
        ("İzmir Işık Phở Straße", &["izmir isik pho strasse"], &[]),
        ("Чайник", &["ЧАЙ"], &["44", "4", "chai", "a"]),
        ("Καφές", &["ΚΑΦΕΣ", "καφε"], &[]),
        ("Jug 1,5 l", &["jug 1.5", "1.5l"], &["15"]),
        ("L'Oréal Elvive™", &["loreal", "oreal", "l’oreal elvive"], &["elvivetm"]),
    ];
    for (number, (name, ..)) in cases.iter().enumerate() {
        ledger.see(&format!("a.test/{number}"), 0, named(name, 100)).await;
    }
    for (name, hits, misses) in cases {
        for text in hits.iter().chain(misses).chain([&name]) {
            let times = found(&ledger, text).await.iter().filter(|it| *it == name).count();
            assert_eq!(times, usize::from(!misses.contains(text)), "{text} for {name}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn each_of_250_variants_is_found_by_its_codes_and_by_its_own_colour_and_size() {
    let ledger = Ledger::on(2);
    let mut offers: Vec<_> = (0..250).map(|it| shoe(it, ["Red", "Blue"][it / 125], 1000 + it)).collect();
    ledger.store.import_prices(&url("a.test/1"), day(0), &offers).await.unwrap();
    let variants = async |text: &str| {
        let found = ledger.store.search_products(text, None, 9).await.unwrap();
        found.hits.into_iter().map(|hit| hit.offer.variant).collect::<Vec<_>>()
    };
    for number in [0, 125, 249] {
        let (digits, size) = (gtin(number), 1000 + number);
        let lengths =
            [format!("0{digits}"), digits[1..].into(), format!("{} {}", &digits[..7], &digits[7..])];
        let others = [format!("ts{number:03}x"), format!("shoe TS-{number:03}-X"), format!("m{number:03}b")];
        for text in lengths.into_iter().chain(others).chain([
            format!("trail {digits}"),
            format!("shoe {size}"),
            digits,
        ]) {
            assert_eq!(variants(&text).await, [format!("sku:{number}")], "{text}");
        }
    }
    assert_eq!(variants("blue shoe").await, ["sku:125"]);
    assert!(variants("blue 1003").await.is_empty(), "the blue one does not come in that size");
    assert_eq!(found(&ledger, "ts").await.len(), 1);

    offers.remove(7);
    ledger.meter.reset();
    ledger.store.import_prices(&url("a.test/1"), day(1), &offers).await.unwrap();
    assert!(ledger.meter.written.lock().unwrap().len() < 20, "the other variants' entries stay");
    assert!(variants("TS-007-X").await.is_empty() && variants(&gtin(7)).await.is_empty());
    assert_eq!(variants("TS-008-X").await, ["sku:8"]);
}

#[tokio::test(start_paused = true)]
async fn a_page_is_in_stock_if_any_variant_is() {
    let ledger = Ledger::on(2);
    let other = |offer| with(offer, |offer| offer.variant = "other".into());
    for (on, second, expected) in [(0, offer(100), true), (1, sold_out(100), false)] {
        ledger.store.import_prices(&url("a.test/1"), day(on), &[sold_out(100), other(second)]).await.unwrap();
        assert_eq!(
            ledger.store.search_products("boot", None, 9).await.unwrap().hits[0].is_in_stock,
            expected
        );
    }
}

#[tokio::test(start_paused = true)]
async fn whatever_a_page_says_its_keys_are_printable_and_each_entry_is_one_write_unit() {
    let ledger = Ledger::on(2);
    let long: String = (0..90).map(|it| format!("{}{it}\0\u{202e}😀 ", "ßж靴ﷺ".repeat(it % 30))).collect();
    let offer = with(named(&long, 100), |offer| {
        (offer.sku, offer.color) = (Some(long.clone()), Some("x".repeat(5000)))
    });
    ledger.see("a.test/1", 0, offer).await;
    let written = ledger.meter.written.lock().unwrap().clone();
    let entries: Vec<_> = written.iter().filter(|(key, _)| key.partition.starts_with("terms#")).collect();
    assert!((10..80).contains(&entries.len()), "{}", entries.len());
    for (key, bytes) in entries {
        let place = ledger.meter.get(key).await.unwrap().unwrap().place.unwrap();
        assert!((place.partition + &place.sort).bytes().all(|byte| matches!(byte, b' '..=b'~')));
        assert!(bytes + place.sort.len() < 700, "{}", place.sort);
    }
    for text in [long.clone(), "x".repeat(9000)] {
        assert_eq!(found(&ledger, &text).await.len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_word_is_found_inside_a_name_that_has_no_spaces() {
    let ledger = Ledger::on(2);
    let cases: [(&str, &[&str]); 7] = [
        (
            "象印ステンレス電気ケトル1.0Lホワイト",
            &["ケトル", "電気ケトル", "ｹﾄﾙ", "ステンレス", "ホワイト 象印", "ステン", "1.0l"],
        ),
        (
            "ソニーワイヤレスノイズキャンセリングイヤホンWF-1000XM5",
            &["イヤホン", "ワイヤレス", "ノイズキャンセリング", "ワイヤレス イヤホン", "wf1000xm5"],
        ),
        (
            "メンズ防水トレッキングシューズ軽量登山靴",
            &["防水", "シューズ", "トレッキング", "登山靴", "軽量", "靴"],
        ),
        ("北海道産ゆめぴりか無洗米5kg", &["北海道", "ゆめぴりか", "無洗米", "5kg"]),
        (
            "アイリスオーヤマコードレススティッククリーナー掃除機",
            &["コードレス", "クリーナー", "スティック", "掃除機"],
        ),
        ("小米无线蓝牙耳机", &["耳机", "蓝牙"]),
        ("รองเท้าวิ่งผู้ชาย", &["วิ่ง", "ผู้ชาย"]),
    ];
    for (number, (name, _)) in cases.iter().enumerate() {
        ledger.see(&format!("a.test/{number}"), 0, named(name, 100)).await;
    }
    let mut missed = Vec::new();
    for (name, texts) in cases {
        for text in texts.iter().chain([&name]) {
            if found(&ledger, text).await != [name] {
                missed.push(*text);
            }
        }
    }
    assert!(missed.is_empty(), "{missed:?}");
}
