"""Peak memory of a backup and its restore. One shop is crawled, and its records are copied under other shops' names."""

import hashlib
import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from .bot import Bot, measure
from .sites import Sites

PRODUCTS_OF_A_SHOP, RUNS = 200, 3
FIRST_SHOP = "site0.test"


def fingerprint(url: str) -> str:
    """As the store makes it for a plain address."""
    return hashlib.sha256(url.removeprefix("http://").encode()).hexdigest()[:32]


def multiply(file: Path, shops: int) -> None:
    """Leaves out the search index, which a backup only passes over."""
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("PRAGMA cache_size = -500000")
        rows = db.execute("SELECT pk, sk, format, body FROM items WHERE tbl = 'records'").fetchall()
        pages = {sk: json.loads(body)["visit"]["url"] for pk, sk, _, body in rows if pk.startswith("pages#")}
        copied = [row for row in rows if row[0].partition("#")[0] in ("pages", "history", "sites")]
        insert = "INSERT INTO items (tbl, revision, pk, sk, format, body) VALUES ('records', 1, ?, ?, ?, ?)"
        for shop in (f"site{number}.test" for number in range(1, shops)):
            names = {page: fingerprint(url.replace(FIRST_SHOP, shop)) for page, url in pages.items()}
            names[FIRST_SHOP] = shop
            for pk, sk, version, body in copied:
                partition = "#".join(names.get(part, part) for part in pk.split("#"))
                db.execute(insert, (partition, names.get(sk, sk), version, body.replace(FIRST_SHOP, shop)))


def main(products: int) -> None:
    sites = Sites(PRODUCTS_OF_A_SHOP)
    bot = Bot("prices", "pace = { delay = '0s', jitter = '0s' }", sites.addresses(1, "/"))
    for _ in range(RUNS):
        sites.price += 1
        bot.crawl()
    multiply(bot.folder / "mannerly-data/mannerly.db", products // PRODUCTS_OF_A_SHOP)

    used = measure([os.environ["MANNERLY"], "backup", "bot.gz"], bot.folder)
    size = (bot.folder / "bot.gz").stat().st_size / 2**20
    print(
        f"backup of {products} products: {used.peak_megabytes:.0f} MB, for a file of {size:.0f} MB",
        flush=True,
    )

    (bot.folder / "mannerly-data").rename(bot.folder / "lost")
    used = measure([os.environ["MANNERLY"], "restore", "bot.gz"], bot.folder)
    bot.expect("prices", products * RUNS)
    print(f"restore into a new store: {used.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
