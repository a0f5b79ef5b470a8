"""Runs action.yml as GitHub's runner would, with stand-ins for the actions it uses."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from .github import Json


@dataclass
class Run:
    status: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict[str, str] = field(default_factory=dict)
    uploaded_sarif: str | None = None
    checkout_path: Path | None = None

    @property
    def commands(self) -> list[str]:
        lines = self.log.splitlines()
        return [x for x in lines if x.lstrip().startswith("::") or "##[" in x]


@dataclass
class Runner:
    action_path: Path
    workspace: Path
    temp: Path
    environment: dict[str, str]
    cache: dict[str, bytes] = field(default_factory=dict)
    folders: dict[str, dict[Path, bytes]] = field(default_factory=dict)

    def run(self, github: dict[str, str], inputs: dict[str, str]) -> Run:
        action = yaml.safe_load((self.action_path / "action.yml").read_text())
        assert inputs.keys() <= action["inputs"].keys()
        context = {f"github.{name}": value for name, value in github.items()}
        for name, declared in action["inputs"].items():
            default = expand(declared["default"], context)
            context[f"inputs.{name}"] = inputs.get(name, default)
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir()

        run = Run()
        for step in action["runs"]["steps"]:
            if holds(step.get("if", ""), context, has_failed=run.status != 0):
                perform = self.shell if "run" in step else self.use
                for name, value in perform(step, context, run).items():
                    context[f"steps.{step.get('id')}.outputs.{name}"] = value
        for name, declared in action["outputs"].items():
            run.outputs[name] = expand(declared["value"], context)
        return run

    def shell(self, step: Json, context: dict[str, str], run: Run) -> dict[str, str]:
        assert "${{" not in step["run"], "text must reach the shell through env"
        files = Path(tempfile.mkdtemp(dir=self.temp))
        output, summary = files / "output", files / "summary"
        output.touch()
        summary.touch()
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.workspace / expand(step.get("working-directory", "."), context),
            env={
                **self.environment,
                **{name: expand(text, context) for name, text in step["env"].items()},
                "GITHUB_ACTION_PATH": str(self.action_path),
                "GITHUB_OUTPUT": str(output),
                "GITHUB_STEP_SUMMARY": str(summary),
                "GITHUB_WORKSPACE": str(self.workspace),
                "RUNNER_TEMP": str(self.temp),
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        run.status = run.status or done.returncode
        run.log += done.stdout
        run.summary += summary.read_text()
        return dict(line.split("=", 1) for line in output.read_text().splitlines())

    def use(self, step: Json, context: dict[str, str], run: Run) -> dict[str, str]:
        given = {name: expand(text, context) for name, text in step["with"].items()}
        match step["uses"].partition("@")[0]:
            case "actions/cache/save" if Path(given["path"]).is_dir():
                root = Path(given["path"])
                files = (file for file in root.rglob("*") if file.is_file())
                self.folders[given["key"]] = {file.relative_to(root): file.read_bytes() for file in files}
            case "actions/cache/restore" if "restore-keys" in given:
                for key in reversed(self.folders):
                    if key.startswith(given["restore-keys"]):
                        for name, content in self.folders[key].items():
                            (given["path"] / name).parent.mkdir(parents=True, exist_ok=True)
                            (given["path"] / name).write_bytes(content)
                        return {"cache-matched-key": key}
            case "actions/cache/save":
                self.cache[given["key"]] = Path(given["path"]).read_bytes()
            case "actions/cache/restore":
                if given["key"] in self.cache:
                    Path(given["path"]).write_bytes(self.cache[given["key"]])
                    Path(given["path"]).chmod(0o755)
                    return {"cache-hit": "true"}
            case "github/codeql-action/upload-sarif":
                run.uploaded_sarif = Path(given["sarif_file"]).read_text()
                run.checkout_path = Path(given["checkout_path"])
            case other:
                raise NotImplementedError(other)
        return {}


def expand(text: str, context: dict[str, str]) -> str:
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda name: context.get(name[1], ""), text)


def holds(condition: str, context: dict[str, str], has_failed: bool) -> bool:
    """Knows `!cancelled()`, and `NAME != 'TEXT'` joined by `&&`."""
    terms = condition.removeprefix("${{ ").removesuffix(" }}").split(" && ")
    if has_failed and "!cancelled()" not in terms:
        return False
    pairs = [term.split(" != ") for term in terms if term not in ("", "!cancelled()")]
    return all(context.get(name, "") != text.strip("'") for name, text in pairs)
