"""Each event is compared with the right base, and approved deletions stay approved."""

import base64

from .fixture import BROKEN, DELETION, HARMLESS, WAIVER, ActionTest, Event
from .github import NEITHER, READ


class Bases(ActionTest):
    def test_pull_request_is_not_blamed_for_what_main_gained_since(self) -> None:
        pull = self.open_pull(DELETION)
        self.commit(BROKEN)
        self.assert_finds(self.run_action(self.pull_request(pull)), "prune-stateful")

    def test_merge_group(self) -> None:
        self.commit(BROKEN)
        event = self.merge_group(self.open_pull(DELETION))
        self.assert_finds(self.run_action(event), "prune-stateful")

    def test_push_of_several_commits(self) -> None:
        event = self.push(self.open_pull(DELETION), self.open_pull(HARMLESS))
        self.assert_finds(self.run_action(event), "prune-stateful")

    def test_push_of_a_new_branch(self) -> None:
        self.commit(BROKEN)
        ids = self.open_pull(DELETION)["ids"]
        commits = [{"id": commit, "message": "Edit"} for commit in ids]
        for before, forced in [("0" * 40, False), ("1" * 40, True)]:
            payload = {
                "before": before,
                "forced": forced,
                "after": ids[-1],
                "commits": commits,
            }
            run = self.run_action(Event("push", ids[-1], "refs/heads/change-1", payload))
            self.assert_finds(run, "prune-stateful")

    def test_push_to_a_side_branch_answers_for_the_whole_branch(self) -> None:
        first, last = self.open_pull(DELETION)["ids"]
        # More than the first fetch brings.
        for _ in range(101):
            self.git("commit", "--allow-empty", "--message", "Other work")
        self.commit(BROKEN)
        payload = {"before": first, "after": last, "commits": [{"id": last, "message": "Tidy"}]}
        event = Event("push", last, "refs/heads/change-1", payload)
        for options in [("--depth=1",), ()]:
            self.assert_finds(self.run_action(event, fetch_options=options), "prune-stateful")

    def test_force_push_whose_old_tip_is_gone_is_no_pass(self) -> None:
        event = self.push(self.open_pull(DELETION))
        event.payload.update(before="1" * 40, forced=True)
        self.assertEqual(self.run_action(event).status, 2)

    def test_checkout_that_kept_its_credentials(self) -> None:
        basic = base64.b64encode(f"x-access-token:{READ}".encode()).decode()
        self.git(
            "config",
            "--global",
            f"http.{self.server.url}/.extraheader",
            f"Authorization: Basic {basic}",
        )
        event = self.pull_request(self.open_pull(DELETION))
        self.assert_finds(self.run_action(event, token="token-expired"), "prune-stateful")

    def test_full_clone_stays_full(self) -> None:
        event = self.push(self.open_pull(HARMLESS))
        self.git("checkout", "-b", "overwritten", event.payload["before"])
        event.payload["before"] = self.commit({"README.md": "Overwritten.\n"})
        self.assert_finds(self.run_action(event, fetch_options=()))
        self.git("cat-file", "-e", event.payload["before"], folder=self.workspace)
        self.assertFalse((self.workspace / ".git/shallow").exists())

    def test_blobless_clone(self) -> None:
        event = self.pull_request(self.open_pull(DELETION))
        run = self.run_action(event, fetch_options=("--depth=1", "--filter=blob:none"))
        self.assert_finds(run, "prune-stateful")

    def test_never_passes_for_want_of_a_base(self) -> None:
        push = self.push(self.open_pull(BROKEN))
        for name, payload in [
            ("push", {**push.payload, "before": "0" * 40, "created": True}),
            ("push", {**push.payload, "before": "1" * 40, "forced": True}),
            ("workflow_dispatch", {}),
        ]:
            with self.subTest(name=name, payload=payload):
                run = self.run_action(Event(name, push.sha, push.ref, payload))
                self.assertIn(run.status, (1, 2), run.log)

    def test_base_that_cannot_be_fetched_is_no_pass(self) -> None:
        event = self.pull_request(self.open_pull(DELETION))
        run = self.run_action(event, token="token-expired")
        self.assertEqual((run.status, run.outputs["exit-code"]), (2, "2"), run.log)
        self.assertIn("could not do its job", run.summary)


class Waivers(ActionTest):
    def assert_waived_all_the_way(self, body: str, message: str) -> None:
        pull = self.open_pull(DELETION, body, message)
        later = self.open_pull(HARMLESS)
        events = [self.pull_request(pull), self.merge_group(pull)]
        for event in [*events, self.push(pull, later)]:
            with self.subTest(event.name):
                run = self.run_action(event)
                self.assert_finds(run)
                self.assertEqual(run.outputs["waived"], "1")

    def test_in_the_description(self) -> None:
        self.assert_waived_all_the_way(f"Orders moved.\r\n\r\n{WAIVER}\r\n", "Edit")

    def test_in_an_earlier_commit_message(self) -> None:
        self.assert_waived_all_the_way("", f"Drop the claim\n\n{WAIVER}")

    def test_the_one_printed_works_when_the_job_is_run_again(self) -> None:
        pull = self.open_pull(DELETION)
        event = self.pull_request(pull)
        log = self.run_action(event).log.splitlines()
        (pull["body"],) = [x for x in log if x.strip().startswith("Kcheck-Allow:")]
        self.assert_finds(self.run_action(event))

    def test_commit_message_needs_no_api(self) -> None:
        pull = self.open_pull(DELETION, "", f"Drop the claim\n\n{WAIVER}")
        self.assert_finds(self.run_action(self.pull_request(pull), token=NEITHER))

    def test_token_that_cannot_read_pull_requests(self) -> None:
        pull = self.open_pull(DELETION, WAIVER)
        self.assert_finds(self.run_action(self.pull_request(pull), token=NEITHER))
        run = self.run_action(self.merge_group(pull), token=NEITHER)
        self.assert_finds(run, "prune-stateful")
        self.assertIn("pull-requests: read", run.log)

    def test_a_passing_outage_loses_no_waiver(self) -> None:
        self.github.outages["/pulls/1"] = 2
        self.assert_finds(self.run_action(self.merge_group(self.open_pull(DELETION, WAIVER))))

    def test_a_lasting_outage_loses_only_what_it_hides(self) -> None:
        event = self.push(self.open_pull(HARMLESS), self.open_pull(DELETION, WAIVER))
        self.github.outages["/pulls/1"] = 100
        run = self.run_action(event)
        self.assert_finds(run)
        self.assertIn("status 502", run.log)
        self.assertNotIn("pull-requests: read", run.log)

    def test_open_pull_request_from_a_fork_approves_no_push(self) -> None:
        theirs = self.open_pull(HARMLESS, WAIVER)
        event = self.push(self.open_pull(DELETION))
        theirs["head"]["repo"] = {"full_name": "stranger/fleet"}
        theirs["ids"].append(event.sha)
        self.assert_finds(self.run_action(event), "prune-stateful")
