//! The shapes in which mail programs send the same words.

use crate::office::Office;

const BERRY: &str = "xn--blbr-roah.no";

/// What a verified mail from blåbær.no, with these further headers and this body, has done.
async fn done_by(headers: &str, body: impl AsRef<[u8]>) -> String {
    let raw = [format!("From: kari@{BERRY}\r\n{headers}\r\n\r\n").as_bytes(), body.as_ref()].concat();
    let claim = Office::open().receive(raw, "PASS").await.claim;
    let done = claim.asks.iter().filter(|ask| ask.done_at.is_some());
    done.map(|ask| ask.target.to_string().replace(BERRY, "B")).collect::<Vec<_>>().join(", ")
}

#[tokio::test]
async fn any_charset_and_transfer_encoding_is_read() {
    let text = "Vennligst slutt å besøke sør.blåbær.no";
    let latin = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    let typed = |charset| format!("Content-Type: text/plain; charset={charset}");
    let quoted = "Content-Transfer-Encoding: quoted-printable";
    let cases = [
        (typed("utf-8"), text.into()),
        (typed("iso-8859-1"), latin.clone()),
        (typed("utf-8"), latin.clone()),
        (typed("utf-16le"), text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        (typed("gb18030"), encoding_rs::GB18030.encode(text).0.into_owned()),
        ("Subject: Hei".into(), latin),
        (
            format!("{}\r\n{quoted}", typed("iso-8859-15")),
            b"Slutt =E5 bes=F8ke s=F8r.bl=E5=\r\nb=E6r.no".into(),
        ),
        ("Content-Transfer-Encoding: base64".into(), b"U3RvcCBjcmF3bGluZyBzw7hyLmJsw6Viw6ZyLm5v".into()),
        ("Subject: =?iso-8859-1?Q?Slutt_=E5_crawle_s=F8r.bl=E5b=E6r.no?=".into(), Vec::new()),
        (format!("{}; format=flowed; delsp=yes", typed("utf-8")), "Stop crawling sør.blå \r\nbær.no".into()),
    ];
    for (headers, body) in cases {
        assert_eq!(done_by(&headers, body).await, "opt out xn--sr-lka.B", "{headers}");
    }
}

#[tokio::test]
async fn html_is_read_as_its_writer_saw_it() {
    let cases = [
        ("<style>p{}</style><p>Please <b>stop</b>&nbsp;crawling a.bl&aring;b&aelig;r.no</p>", "opt out a.B"),
        ("Stop crawling:<ul><li>a.blåbær.no<li>b.blåbær.no</ul>", "opt out a.B, opt out b.B"),
        (
            "Please remove <a href='https://blåbær.no/1?a=1&amp;b=2'>this article</a>.",
            "take down https://B/1?a=1&b=2",
        ),
        ("Remove <a href='https://blåbær.no/long'>blåbær.no/lo…</a>", "take down https://B/long"),
        ("Stop crawling <a href='https://tracker.test/x'>a.blåbær.no</a>", "opt out a.B"),
        (
            "Stop crawling a.blåbær.no<div class=gmail_signature><div>b.blåbær.no</div>c.blåbær.no</div>",
            "opt out a.B",
        ),
        ("Noted<blockquote><blockquote>Hi</blockquote>Stop crawling us</blockquote>", ""),
        ("Noted<hr><div id=divRplyFwdMsg>Ola</div><p>Stop crawling us</p>", ""),
        ("Hi<!-- Stop crawling us --><p style='display: none'>Stop crawling us</p>", ""),
        (&format!("{}Stop crawling us", "<div>".repeat(20_000)), "opt out B"),
    ];
    for (html, wanted) in cases {
        assert_eq!(done_by("Content-Type: text/html; charset=utf-8", html).await, wanted, "{html:.200}");
    }
}

#[tokio::test]
async fn the_body_of_a_multipart_mail_is_read_and_its_attachments_are_not() {
    let parts = |first: &str, kind: &str, second: &str| {
        format!(
            "--x\r\nContent-Type: text/plain\r\n\r\n{first}\r\n--x\r\nContent-Type: {kind}\r\n\r\n{second}\r\n--x--\r\n"
        )
    };
    let [alternative, mixed] =
        ["alternative", "mixed"].map(|kind| format!("Content-Type: multipart/{kind}; boundary=x"));
    assert_eq!(
        done_by(&alternative, parts("Stop crawling us", "text/html", "Stop crawling us")).await,
        "opt out B"
    );
    assert_eq!(done_by(&alternative, parts("", "text/html", "Stop crawling us")).await, "opt out B");
    assert_eq!(
        done_by(&mixed, parts("FYI", "message/rfc822", "From: a@b.no\r\n\r\nStop crawling us")).await,
        ""
    );
    let file = "text/plain\r\nContent-Disposition: attachment; filename=a.txt";
    assert_eq!(done_by(&mixed, parts("FYI", file, "Stop crawling us")).await, "");
}
