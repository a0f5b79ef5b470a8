# pre-commit passes no deleted file and skips a hook that has no files, so kcheck always runs and
# asks git what changed. Without `verbose`, it would hide warnings behind "Passed".
- id: kcheck
  name: kcheck
  description: Check what a change to a GitOps repository will break or delete
  entry: kcheck
  language: rust
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: kcheck-system
  name: kcheck
  description: The same with the kcheck on PATH, so that nothing is compiled
  entry: kcheck
  language: system
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
