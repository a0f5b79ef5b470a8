"""What a run leaves behind, and how inputs are taken."""

import json
from pathlib import Path

from .fixture import BROKEN, DELETION, FLEET, HARMLESS, WAIVER, ActionTest
from .github import BOT, READ, WRITE

COMMENT = {"comment": "true"}


class Reports(ActionTest):
    def test_one_run_gives_them_all(self) -> None:
        run = self.run_action(self.pull_request(self.open_pull(BROKEN)), token=WRITE)
        self.assert_finds(run, "empty-ports")
        (annotation,) = run.commands
        self.assertRegex(annotation, "^::error file=clusters/edge/service.yaml,line=5,")
        self.assertIn("`empty-ports`", run.summary)
        self.assertIn("Plan: ", run.summary)
        self.assertEqual((run.outputs["errors"], run.outputs["exit-code"]), ("1", "1"))
        self.assertNotIn("", run.outputs.values())
        self.assertIn("empty-ports", Path(run.outputs["sarif-file"]).read_text())
        self.assertEqual((run.uploaded_sarif, self.github.comments), (None, []))

    def test_upload_has_the_findings_but_not_the_waived(self) -> None:
        event = self.pull_request(self.open_pull(DELETION, WAIVER))
        run = self.run_action(event, {"upload-sarif": "true"})
        self.assertIn("suppressions", Path(run.outputs["sarif-file"]).read_text())
        self.assertEqual(json.loads(run.uploaded_sarif or "")["runs"][0]["results"], [])

        event = self.pull_request(self.open_pull(BROKEN))
        run = self.run_action(event, {"upload-sarif": "true"})
        self.assert_finds(run, "empty-ports")
        (result,) = json.loads(run.uploaded_sarif or "")["runs"][0]["results"]
        self.assertEqual(result["ruleId"], "empty-ports")

    def test_default_branch_uploads_the_faults_of_earlier_pushes_too(self) -> None:
        self.commit(BROKEN)
        event = self.push(self.open_pull(HARMLESS))
        for args in ("", f"--base\n{event.payload['before']}"):
            run = self.run_action(event, {"upload-sarif": "true", "args": args})
            self.assert_finds(run)
            (result,) = json.loads(run.uploaded_sarif or "")["runs"][0]["results"]
            self.assertEqual(result["ruleId"], "empty-ports")

    def test_merge_queue_uploads_nothing(self) -> None:
        run = self.run_action(self.merge_group(self.open_pull(BROKEN)), {"upload-sarif": "true"})
        self.assert_finds(run, "empty-ports")
        self.assertIsNone(run.uploaded_sarif)

    def test_upload_from_a_subfolder_names_files_that_exist(self) -> None:
        event = self.pull_request(self.open_pull(BROKEN))
        run = self.run_action(event, {"upload-sarif": "true", "working-directory": "clusters"})
        (result,) = json.loads(run.uploaded_sarif or "")["runs"][0]["results"]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertTrue(run.checkout_path and (run.checkout_path / uri).is_file(), run.checkout_path)

    def test_summary_has_the_changed_fields(self) -> None:
        name = "clusters/prod/claim.yaml"
        run = self.run_action(self.pull_request(self.open_pull({name: FLEET[name].replace("1Gi", "2Gi")})))
        self.assertIn("2Gi", run.summary)


class Comments(ActionTest):
    def test_one_comment_follows_the_pull_request(self) -> None:
        comments = self.github.comments
        planted = "<!-- kcheck: kcheck -->\nNot by kcheck."
        for _ in range(110):
            self.github.add_comment({"login": "stranger", "type": "User"}, planted)
        pull = self.open_pull(DELETION)
        event = self.pull_request(pull)

        self.assert_finds(self.run_action(event, COMMENT, WRITE), "prune-stateful")
        self.assertIn(WAIVER, comments[110]["body"])
        pull["body"] = WAIVER
        self.assert_finds(self.run_action(event, COMMENT, WRITE))
        self.assertIn("No problems found", comments[110]["body"])
        self.run_action(event, {**COMMENT, "args": "--no-such-option"}, WRITE)
        self.assertIn("could not do its job", comments[110]["body"])
        self.assertEqual([c["body"] for c in comments[:-1]], [planted] * 110)

    def test_each_category_has_its_own(self) -> None:
        self.github.add_comment(BOT, "<!-- kcheck: staging -->\nAnother run's.")
        self.run_action(self.pull_request(self.open_pull(HARMLESS)), COMMENT, WRITE)
        self.assertEqual(len(self.github.comments), 2)

    def test_none_where_no_cluster_changes(self) -> None:
        event = self.pull_request(self.open_pull({"README.md": "Better.\n"}))
        self.assert_finds(self.run_action(event, COMMENT, WRITE))
        self.assertEqual(self.github.comments, [])

    def test_read_only_token_of_a_fork_changes_no_verdict(self) -> None:
        for edit, rules in [(HARMLESS, []), (BROKEN, ["empty-ports"])]:
            pull = self.open_pull(edit)
            pull["head"]["repo"] = {"full_name": "stranger/fleet"}
            run = self.run_action(self.pull_request(pull), COMMENT, READ)
            self.assert_finds(run, *rules)
            self.assertIn("could not comment", run.log)
            self.assertIn("## kcheck", run.summary)


class Inputs(ActionTest):
    def test_options_reach_kcheck(self) -> None:
        event = self.pull_request(self.open_pull(BROKEN))
        run = self.run_action(event, {"fail-on": "never"})
        self.assertEqual((run.status, run.outputs["errors"]), (0, "1"), run.log)
        self.assert_finds(self.run_action(event, {"args": "\n --allow=empty-ports \n"}))
        self.assert_finds(self.run_action(event, {"paths": "README.md"}))
        run = self.run_action(event, {"paths": "README.md\nclusters\n"})
        self.assert_finds(run, "empty-ports")

    def test_args_beat_the_inputs(self) -> None:
        event = self.pull_request(self.open_pull(BROKEN))
        run = self.run_action(event, {"args": "--fail-on=never\n--diff"})
        self.assertEqual((run.status, run.outputs["errors"]), (0, "1"), run.log)

    def test_text_is_never_run(self) -> None:
        text = "$(touch ran) `touch ran`; touch ran\n::warning::x ##[warning]x"
        event = self.pull_request(self.open_pull(BROKEN, text, text))
        self.assertEqual(len(self.run_action(event).commands), 1)
        for name in ("paths", "binary", "category", "comment", "upload-sarif"):
            with self.subTest(name):
                run = self.run_action(event, {name: text})
                self.assertEqual(list(self.folder.rglob("ran")), [])
                strays = [x for x in run.commands if not x.startswith("::error ")]
                self.assertEqual(strays, [])
