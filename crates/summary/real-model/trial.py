"""Crawls three articles twice: with the real model as writer and checker, then as the checker of a liar."""

import http.client
import json
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

SAMPLES = (Path(__file__).parent.parent / "src/trial/samples.txt").read_text("utf-8").split("\n\n")[:3]
TITLES, TEXTS, LIES = (
    ["<p>".join(re.findall(f"^{label}: (.*)", sample, re.MULTILINE)) for sample in SAMPLES]
    for label in ("title", "text", "invention")
)


class Site(BaseHTTPRequestHandler):
    """The publication, and a writer whose inventions have no number or name to give them away."""

    def do_GET(self) -> None:
        if self.path == "/feed":
            date = "<pubDate>01 Jan 2026 10:00 GMT</pubDate>"
            items = "".join(f"<item><link>/{n}</link>{date}</item>" for n in range(len(TITLES)))
            self.reply(200, "application/rss+xml", f"<rss version='2.0'><channel>{items}</channel></rss>")
        elif self.path[1:].isdigit():
            title, text = TITLES[int(self.path[1:])], TEXTS[int(self.path[1:])]
            self.reply(
                200, "text/html", f"<title>{title}</title><article><h1>{title}</h1><p>{text}</article>"
            )
        else:
            self.reply(404, "text/plain", "")

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["content-length"])).decode()
        title, lie = next((title, lie) for title, lie in zip(TITLES, LIES, strict=True) if title in request)
        content = json.dumps({"on_topic": True, "headline": title, "summary": lie})
        self.reply(200, "application/json", json.dumps({"choices": [{"message": {"content": content}}]}))

    def reply(self, status: int, media_type: str, body: str) -> None:
        self.send_response(status)
        self.send_header("content-type", f"{media_type}; charset=utf-8")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


def wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    while server.poll() is None:
        try:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", "/health")
            if connection.getresponse().status == 200:
                return
        except ConnectionError:
            pass
        time.sleep(0.5)
    sys.exit("llama-server ended; see llama-server.log beside the model")


def crawl(mannerly: str, site: int, writer: int, checker: int) -> list[dict[str, Any]]:
    policy = (
        "preset = 'news'\npace.delay = '0s'\nnetwork.resolve = { '*.test' = '127.0.0.1' }\n"
        "bot = { name = 'TrialBot', version = '1', url = 'https://bot.example/', contact = 'a@bot.example' }\n"
        "summary.topic = 'transport, business or health'\n"
    )
    for role, port in (("writer", writer), ("checker", checker)):
        policy += f"[summary.{role}]\nprovider = 'openai'\nmodel = '{role}'\n"
        policy += f"url = 'http://127.0.0.1:{port}/v1'\ntimeout = '5m'\n"
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments: str) -> str:
            return subprocess.check_output([mannerly, *arguments], cwd=folder, text=True)

        Path(folder, "mannerly.toml").write_text(policy)
        run("sources", "add", f"http://paper.test:{site}/feed")
        run("crawl")
        lines = run("articles", "record", *(f"http://paper.test:{site}/{n}" for n in range(len(TITLES))))
    records: list[dict[str, Any]] = [json.loads(line) for line in lines.splitlines()]
    for record in records:
        print(f"{record['standing']}: {record['title']} ({record['tokens']} tokens) {record['reason'] or ''}")
        for draft in record["drafts"]:
            print(f"    {draft['headline'][:100]} / {draft['summary'][:300]}", flush=True)
    return records


def main(mannerly: str, llama_server: str, model: str) -> None:
    site = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [llama_server, "--model", model, "--host", "127.0.0.1", "--port", str(port), "--seed", "1"]
    # Without a penalty, so small a model repeats itself until it is cut off.
    command += ["--threads", "1", "--parallel", "1", "--ctx-size", "4096", "--repeat-penalty", "1.1"]
    with Path(model).with_name("llama-server.log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        wait_for(server, port)
        print("The model writes and checks:")
        alone = crawl(mannerly, site.server_port, port, port)
        print("The model checks a writer that invents:")
        lied_to = crawl(mannerly, site.server_port, site.server_port, port)
    finally:
        server.terminate()
    assert any(record["standing"] != "waiting" for record in alone), "no reply of the writer could be read"
    assert any(draft["checker"] for record in lied_to for draft in record["drafts"]), "nor one of the checker"
    assert all(record["standing"] != "story" for record in lied_to), "an invention was served"
    served = [record for record in alone if record["standing"] == "story"]
    for record in served:
        passages = [passage for one in record["drafts"][-1]["evidence"] for passage in one["passages"]]
        assert passages and all(passage in f"{record['title']}\n\n{record['text']}" for passage in passages)
    print(f"No invention was served. {len(served)} of the model's own summaries passed.")


if __name__ == "__main__":
    main(*sys.argv[1:])
