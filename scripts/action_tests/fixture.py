"""A small Flux repository on the stand-in for GitHub, and the events that it draws."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from .github import ACTION_REPOSITORY, READ, REPOSITORY, Json, Server, State
from .runner import Run, Runner

PROJECT = Path(__file__).resolve().parents[2]

SYNC = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: "https://git.example.com/acme/fleet"}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec:
  interval: 10m
  path: ./clusters/prod
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
"""
FLEET = {
    "clusters/edge/flux-system/gotk-sync.yaml": SYNC.replace("prod", "edge"),
    "clusters/prod/flux-system/gotk-sync.yaml": SYNC,
    "clusters/prod/claim.yaml": """\
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: orders, namespace: shop}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
""",
}

# Changes to it. `None` deletes a file.
Edit = dict[str, str | None]
HARMLESS: Edit = {
    "clusters/prod/account.yaml": """\
apiVersion: v1
kind: ServiceAccount
metadata: {name: web, namespace: shop}
"""
}
# In a cluster of its own, since a fault holds up a deletion beside it.
BROKEN: Edit = {
    "clusters/edge/service.yaml": """\
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  ports: []
"""
}
DELETION: Edit = {"clusters/prod/claim.yaml": None}
WAIVER = "Kcheck-Allow: prune-stateful:PersistentVolumeClaim/shop/orders"


def write_program(path: Path, script: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}")
    path.chmod(0o755)


@dataclass
class Event:
    name: str
    sha: str
    ref: str
    payload: Json


class ActionTest(unittest.TestCase):
    kcheck: Path

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" action")))
        self.github = State(self.folder / "remote")
        self.server = Server(self.github)
        self.addCleanup(self.server.stop)
        write_program(self.folder / "bin/sleep", "")
        self.environment = {
            "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "KCHECK_CATALOG": "none",
            "NO_COLOR": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": f"{self.server.url}/api",
            "GITHUB_SERVER_URL": self.server.url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
        }
        self.action = self.folder / "action"
        (self.action / "scripts").mkdir(parents=True)
        for name in ("Cargo.toml", "scripts/action.sh"):
            shutil.copy(PROJECT / name, self.action / name)
        self.place_public_server(self.server)
        self.workspace = self.folder / "workspace"
        self.runner = Runner(self.action, self.workspace, self.folder / "temp", self.environment)
        self.remote = self.github.git_root / REPOSITORY
        self.remote.mkdir(parents=True)
        self.git("init", "--initial-branch=main")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.git("config", "uploadpack.allowFilter", "true")
        self.commit({"README.md": "The fleet.\n"})
        self.commit(dict(FLEET))

    def place_public_server(self, server: Server) -> None:
        """Has the Action take this stand-in for github.com."""
        text = (PROJECT / "action.yml").read_text()
        text = text.replace("https://api.github.com", f"{server.url}/api").replace("https://github.com", server.url)
        text = text.replace("https://get.helm.sh", f"{server.url}/helm")
        (self.action / "action.yml").write_text(text)

    def git(self, *words: str, folder: Path | None = None) -> str:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(
            ["git", *identity, *words],
            cwd=folder or self.remote,
            env=self.environment,
            stderr=subprocess.PIPE,
            text=True,
        ).strip()

    def commit(self, edit: Edit, message: str = "Edit") -> str:
        for name, text in edit.items():
            path = self.remote / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_text(text)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def open_pull(self, edit: Edit, body: str = "", message: str = "Edit") -> Json:
        """A branch of two commits, of which the first makes the edit."""
        number = len(self.github.pulls) + 1
        base = self.git("rev-parse", "main")
        self.git("checkout", "-b", f"change-{number}")
        ids = [self.commit(edit, message), self.commit({}, "Tidy")]
        self.git("checkout", "main")
        self.github.pulls[number] = {
            "number": number,
            "state": "open",
            "merged_at": None,
            "body": body or None,
            "commits": len(ids),
            "base": {"ref": "main", "sha": base},
            "head": {"sha": ids[-1], "repo": {"full_name": REPOSITORY}},
            "ids": ids,
            "messages": [message, "Tidy"],
        }
        return self.github.pulls[number]

    def merged_with_main(self, pull: Json, ref: str) -> str:
        self.git("checkout", "--detach", "main")
        self.git("merge", "--no-ff", "--message", "Merge", pull["head"]["sha"])
        self.git("update-ref", ref, "HEAD")
        self.git("checkout", "main")
        return self.git("rev-parse", ref)

    def pull_request(self, pull: Json) -> Event:
        ref = f"refs/pull/{pull['number']}/merge"
        payload = {"action": "synchronize", "pull_request": dict(pull)}
        return Event("pull_request", self.merged_with_main(pull, ref), ref, payload)

    def merge_group(self, pull: Json) -> Event:
        base = self.git("rev-parse", "main")
        ref = f"refs/heads/gh-readonly-queue/main/pr-{pull['number']}-{base}"
        head = self.merged_with_main(pull, ref)
        group = {"base_sha": base, "head_sha": head, "head_ref": ref}
        return Event("merge_group", head, ref, {"merge_group": group})

    def push(self, *pulls: Json) -> Event:
        """Squashes each pull request into main, under a message of its own."""
        before = self.git("rev-parse", "main")
        commits = []
        for pull in pulls:
            self.git("merge", "--squash", pull["head"]["sha"])
            commits.append({"id": self.commit({}, "Squash"), "message": "Squash"})
            pull.update(state="closed", merged_at="2026-01-01", ids=[commits[-1]["id"]])
        after = commits[-1]["id"]
        payload = {"before": before, "after": after, "commits": commits}
        return Event("push", after, "refs/heads/main", payload)

    def check_out(self, event: Event, *fetch_options: str) -> None:
        """As actions/checkout does with `persist-credentials: false`."""
        shutil.rmtree(self.workspace, ignore_errors=True)
        self.workspace.mkdir()
        local = event.ref.replace("refs/heads/", "refs/remotes/origin/")
        for words in (
            ["init"],
            ["remote", "add", "origin", self.remote.as_uri()],
            ["fetch", "--no-tags", *fetch_options, "origin", f"+{event.sha}:{local}"],
            ["checkout", "--detach", event.sha],
            ["remote", "set-url", "origin", f"{self.server.url}/{REPOSITORY}"],
        ):
            self.git(*words, folder=self.workspace)

    def run_action(
        self,
        event: Event,
        inputs: dict[str, str] | None = None,
        token: str = READ,
        action_ref: str = "main",
        fetch_options: tuple[str, ...] = ("--depth=1",),
    ) -> Run:
        self.check_out(event, *fetch_options)
        payload = {"repository": {"default_branch": "main"}, **event.payload}
        Path(self.environment["GITHUB_EVENT_PATH"]).write_text(json.dumps({"ref": event.ref, **payload}))
        self.environment.update(GITHUB_EVENT_NAME=event.name, GITHUB_SHA=event.sha, GITHUB_REF=event.ref)
        github = {
            "token": token,
            "action_ref": action_ref,
            "action_repository": ACTION_REPOSITORY,
        }
        run = self.runner.run(github, {"binary": str(self.kcheck), **(inputs or {})})
        self.assertNotIn(token, run.log + run.summary)
        return run

    def assert_finds(self, run: Run, *rules: str) -> None:
        """The run ended with exactly these errors."""
        self.assertEqual(run.status, 1 if rules else 0, run.log)
        findings = json.loads(Path(run.outputs["json-file"]).read_text())["findings"]
        errors = [found["rule"] for found in findings if found["severity"] == "error"]
        self.assertCountEqual(errors, rules, run.log)
