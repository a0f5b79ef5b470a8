# Keeps the commits that the workflows and the Action are pinned to up to date.
version: 2
updates:
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: monthly
