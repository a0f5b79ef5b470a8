"""How the Action gets helm and charts. A stand-in for kcheck notes what it is given."""

import hashlib
import io
import re
import shlex
import shutil
import tarfile
from pathlib import Path

from .fixture import ActionTest, write_program
from .runner import Run

# Leaves a chart in the cache as a pull does, and runs the real kcheck with no leave to pull.
KCHECK = """\
[ "$1" = check ] || exec {kcheck} "$@"
echo "$*" >"$HOME/arguments"
command -v helm >"$HOME/helm-found"
ls "$HOME/.cache/kcheck/charts/a" >"$HOME/charts-found" 2>/dev/null
mkdir -p "$HOME/.cache/kcheck/charts/a" && touch "$HOME/.cache/kcheck/charts/a/app-1.0.0.tgz"
for word; do shift; [ "$word" = --fetch ] || set -- "$@" "$word"; done
exec {kcheck} "$@"
"""


class Charts(ActionTest):
    def setUp(self) -> None:
        super().setUp()
        self.program = self.folder / "bin/noting-kcheck"
        write_program(self.program, KCHECK.format(kcheck=shlex.quote(str(self.kcheck))))
        write_program(self.folder / "bin/helm", "")
        self.event = self.pull_request(self.open_pull({"notes.txt": "A HelmRelease comes next.\n"}))

    def check(self, **inputs: str) -> Run:
        shutil.rmtree(self.folder / ".cache", ignore_errors=True)
        given = {name.replace("_", "-"): value for name, value in inputs.items()}
        return self.run_action(self.event, {"binary": str(self.program), **given})

    def permissions(self, **inputs: str) -> list[str]:
        self.assert_finds(self.check(**inputs))
        return re.findall(r"--(?:fetch|enable-helm)\S*", (self.folder / "arguments").read_text())

    def test_a_pull_request_chooses_no_host(self) -> None:
        self.assertEqual(self.permissions(), ["--fetch-from=base", "--enable-helm", "--fetch"])
        self.assertIn("--fetch-from=base,a.example,b.example", self.permissions(fetch_from="a.example\n b.example"))
        self.assertEqual(self.permissions(charts="false"), ["--fetch-from=base"])
        self.assertEqual(self.permissions(charts="false", args="--fetch"), ["--fetch"])

    def test_charts_are_kept_between_runs(self) -> None:
        self.check()
        self.assertEqual((self.folder / "charts-found").read_text(), "")
        self.check()
        self.assertEqual((self.folder / "charts-found").read_text(), "app-1.0.0.tgz\n")
        self.assertEqual(len(self.runner.folders), 1)

    def test_a_public_repository_keeps_no_chart_that_may_be_private(self) -> None:
        logins = self.folder / ".config/helm/registry/config.json"
        logins.parent.mkdir(parents=True)
        logins.write_text('{"auths": {"registry.example": {"auth": "dTpw"}}}')
        self.assert_finds(self.check())
        self.assertEqual(self.runner.folders, {})
        self.event.payload["repository"] = {"default_branch": "main", "private": True}
        self.check()
        self.assertEqual(len(self.runner.folders), 1)

    def test_helm_is_installed_only_if_it_matches_its_checksum(self) -> None:
        (self.folder / "bin/helm").unlink()
        folders = self.environment["PATH"].split(":")
        self.environment["PATH"] = ":".join(x for x in folders if not (Path(x) / "helm").exists())
        run = self.check()
        self.assert_finds(run)
        self.assertIn("could not install helm", run.log)

        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            archive.add(self.program, "linux-amd64/helm")
        self.github.downloads["/helm/helm-v4.2.0-linux-amd64.tar.gz"] = packed.getvalue()
        self.assertIn("does not match its checksum", self.check().log)

        script, digest = self.action / "scripts/action.sh", hashlib.sha256(packed.getvalue()).hexdigest()
        script.write_text(re.sub(r"\w+(?= Linux-X64)", digest, script.read_text()))
        self.assert_finds(self.check())
        self.assertIn("kcheck-helm/helm", (self.folder / "helm-found").read_text())
