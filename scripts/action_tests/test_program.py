"""How the Action gets its kcheck."""

import hashlib
import re
import shlex
import subprocess
import tomllib

from .fixture import DELETION, PROJECT, ActionTest, write_program
from .github import READ, Server, State
from .runner import Run

TAG = "v" + tomllib.loads((PROJECT / "Cargo.toml").read_text())["package"]["version"]
ARCHIVE = "kcheck-linux-x64.tar.gz"

# Stands in for minutes of compiling: notes the call, and leaves a program as cargo does.
CARGO = """\
echo "$PWD" >> "$HOME/builds"
for target; do :; done
mkdir -p "$target/release" && cp "$HOME/kcheck" "$target/release/kcheck"
"""


class Program(ActionTest):
    def setUp(self) -> None:
        super().setUp()
        # Far quicker to pack than the binary itself.
        program = self.folder / "kcheck"
        write_program(program, f'exec {shlex.quote(str(self.kcheck))} "$@"')
        write_program(self.folder / "bin/cargo", CARGO)
        (self.folder / "builds").touch()

        package = PROJECT / "scripts/package.sh"
        subprocess.run([package, program, "Linux", "X64", self.folder], check=True)
        archive = (self.folder / ARCHIVE).read_bytes()
        sums = f"{'0' * 64}  other\n{hashlib.sha256(archive).hexdigest()}  {ARCHIVE}\n"
        self.github.assets = {
            f"{TAG}/{ARCHIVE}": archive,
            f"{TAG}/SHA256SUMS": sums.encode(),
        }
        self.github.refs = {TAG: "a" * 40, "a" * 40: "a" * 40, "main": "b" * 40}
        self.event = self.pull_request(self.open_pull(DELETION))

    def run_at(self, ref: str) -> Run:
        return self.run_action(self.event, {"binary": ""}, action_ref=ref)

    def builds(self) -> list[str]:
        return (self.folder / "builds").read_text().splitlines()

    def test_release_by_its_tag_or_its_commit(self) -> None:
        for ref in (TAG, "a" * 40):
            self.assert_finds(self.run_at(ref), "prune-stateful")
        self.assertEqual(self.builds(), [])

    def test_wrong_checksum_runs_nothing(self) -> None:
        self.github.assets[f"{TAG}/{ARCHIVE}"] += b"\0"
        run = self.run_at(TAG)
        self.assertEqual((run.status, run.summary, self.builds()), (2, "", []))
        self.assertIn("does not match its checksum", run.log)

    def test_other_ref_is_built_once_for_each_source(self) -> None:
        for _ in range(2):
            self.assert_finds(self.run_at("main"), "prune-stateful")
        self.assertEqual(self.builds(), [str(self.action)])
        (self.action / "new.rs").write_text("// New.\n")
        self.assert_finds(self.run_at("main"), "prune-stateful")
        self.assertEqual(len(self.builds()), 2)

    def test_built_where_the_release_has_nothing_for_the_runner(self) -> None:
        self.environment["RUNNER_ARCH"] = "ARM"
        self.assert_finds(self.run_at(TAG), "prune-stateful")
        self.assertEqual(len(self.builds()), 1)

    def test_built_where_the_tag_has_no_release(self) -> None:
        self.github.assets.clear()
        self.assert_finds(self.run_at(TAG), "prune-stateful")
        self.assertEqual(len(self.builds()), 1)

    def test_named_binary_may_be_relative(self) -> None:
        run = self.run_action(self.event, {"binary": "../kcheck"})
        self.assert_finds(run, "prune-stateful")

    def test_private_copy_is_read_with_the_token(self) -> None:
        self.github.readers = (READ,)
        self.assert_finds(self.run_at(TAG), "prune-stateful")
        self.assertEqual(self.builds(), [])

    def beside_public_server(self) -> State:
        public = State(self.folder / "public", refs=self.github.refs, assets=self.github.assets)
        server = Server(public)
        self.addCleanup(server.stop)
        self.place_public_server(server)
        return public

    def test_enterprise_server_asks_the_public_one_without_its_token(self) -> None:
        public = self.beside_public_server()
        self.github.has_owner = False
        self.assert_finds(self.run_at("a" * 40), "prune-stateful")
        self.assertEqual((self.builds(), public.tokens_seen), ([], {""}))

    def test_copy_that_the_token_cannot_read_is_not_sought_elsewhere(self) -> None:
        public = self.beside_public_server()
        self.github.readers = ()
        self.assert_finds(self.run_at(TAG), "prune-stateful")
        self.assertEqual((len(self.builds()), public.tokens_seen), (1, set()))

    def test_every_other_action_is_pinned_by_commit(self) -> None:
        for file in [PROJECT / "action.yml", *PROJECT.glob(".github/workflows/*")]:
            for used in re.findall(r"uses: (?!\./)(.*)", file.read_text()):
                self.assertRegex(used, r"@[0-9a-f]{40} # v[\d.]+$")
