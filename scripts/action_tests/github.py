"""A stand-in on loopback for the parts of GitHub that the Action talks to."""

import base64
import json
import os
import re
import subprocess
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

Json = dict[str, Any]

REPOSITORY = "acme/fleet"
ACTION_REPOSITORY = "acme/kcheck"
BOT = {"login": "github-actions[bot]", "type": "Bot"}

# The tokens, named for what they may do with pull requests. Each may read the repository.
WRITE, READ, NEITHER = "token-write", "token-read", "token-neither"


@dataclass
class State:
    # Holds REPOSITORY, which is private.
    git_root: Path
    pulls: dict[int, Json] = field(default_factory=dict)
    comments: list[Json] = field(default_factory=list)
    # The commit that each ref of the Action's repository names, and its releases' files.
    refs: dict[str, str] = field(default_factory=dict)
    assets: dict[str, bytes] = field(default_factory=dict)
    # Files of other sites, by their paths.
    downloads: dict[str, bytes] = field(default_factory=dict)
    # Whether the Action's owner is on this server, and the tokens that may read its repository.
    has_owner: bool = True
    readers: tuple[str, ...] = ("", WRITE, READ, NEITHER)
    # How many of the requests for each path are still to fail.
    outages: Counter[str] = field(default_factory=Counter)
    tokens_seen: set[str] = field(default_factory=set)

    def answer(self, method: str, url: str, token: str, sent: bytes) -> tuple[int, object]:
        parts = urlsplit(url)
        path = parts.path.removeprefix(f"/api/repos/{REPOSITORY}")
        query = {key: values[0] for key, values in parse_qs(parts.query).items()}
        size = int(query.get("per_page", 30))
        start = (int(query.get("page", 1)) - 1) * size

        self.tokens_seen.add(token)
        if self.outages[path] > 0:
            self.outages[path] -= 1
            return 502, {"message": "Bad Gateway"}
        if path in self.downloads:
            return 200, self.downloads[path]
        if path.startswith("/api/users/"):
            return found({} if self.has_owner else None)
        if ACTION_REPOSITORY in path:
            return found(self.of_action(path) if self.has_owner and token in self.readers else None)
        if token not in ((WRITE, READ) if method == "GET" else (WRITE,)):
            return 403, {"message": "Resource not accessible by integration"}
        if pull := re.fullmatch(r"/pulls/(\d+)", path):
            return found(self.pulls.get(int(pull[1])))
        if pull := re.fullmatch(r"/pulls/(\d+)/commits", path):
            messages = self.pulls[int(pull[1])]["messages"][start : start + size]
            return 200, [{"commit": {"message": message}} for message in messages]
        if commit := re.fullmatch(r"/commits/(\w+)/pulls", path):
            return 200, [p for p in self.pulls.values() if commit[1] in p["ids"]]
        if re.fullmatch(r"/issues/\d+/comments", path):
            if method == "GET":
                return 200, self.comments[start : start + size]
            self.add_comment(BOT, json.loads(sent)["body"])
            return 201, self.comments[-1]
        if method == "PATCH" and (at := re.fullmatch(r"/issues/comments/(\d+)", path)):
            self.comments[int(at[1]) - 1]["body"] = json.loads(sent)["body"]
            return 200, {}
        return found(None)

    def of_action(self, path: str) -> object:
        path = path.partition(ACTION_REPOSITORY)[2]
        if asset := re.fullmatch("/releases/download/(.+)", path):
            return self.assets.get(asset[1]) if "" in self.readers else None
        if tag := re.fullmatch("/releases/tags/(.+)", path):
            files = [(at, *name.split("/")) for at, name in enumerate(self.assets)]
            listed = [{"id": at, "name": name} for at, release, name in files if release == tag[1]]
            return {"assets": listed} if listed else None
        if at := re.fullmatch(r"/releases/assets/(\d+)", path):
            return list(self.assets.values())[int(at[1])]
        ref = path.removeprefix("/commits/")
        return {"sha": self.refs[ref]} if ref in self.refs else None

    def add_comment(self, user: Json, body: str) -> None:
        self.comments.append({"id": len(self.comments) + 1, "user": user, "body": body})


def found(content: object) -> tuple[int, object]:
    return (404, {"message": "Not Found"}) if content is None else (200, content)


class Server(HTTPServer):
    def __init__(self, state: State) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.state = state
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Server

    def respond(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        credential = self.headers.get("Authorization", "").partition(" ")[2]
        if self.path.startswith(f"/{REPOSITORY}/"):
            self.serve_git(credential, sent)
            return
        state = self.server.state
        status, body = state.answer(self.command, self.path, credential, sent)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = respond

    def serve_git(self, credential: str, sent: bytes) -> None:
        password = base64.b64decode(credential).decode().removeprefix("x-access-token:")
        if password not in (WRITE, READ, NEITHER):
            self.send_error(401)
            return
        url = urlsplit(self.path)
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.state.git_root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        # It fails when asked for a commit that is gone, and its answer says so.
        done = subprocess.run(["git", "http-backend"], input=sent, env=environment, capture_output=True, check=False)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

    def log_message(self, format: str, *args: object) -> None:
        pass
