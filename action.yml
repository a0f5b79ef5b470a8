name: kcheck
description: Tells you, before a merge, what a change to a GitOps repository will do
branding:
  icon: shield
  color: blue

inputs:
  fail-on:
    description: The least severity that fails the step. One of error, warning, note and never
    default: error
  paths:
    description: Check only what reads something under these paths, one a line
    default: ""
  args:
    description: Further options for kcheck, one a line, such as --cluster=clusters/prod
    default: ""
  working-directory:
    description: Where the repository is checked out
    default: "."
  charts:
    description: Pull and render Helm charts, to check what they install
    default: "true"
  fetch-from:
    description: Hosts to download from besides those that the base names, one a line
    default: ""
  comment:
    description: Keep one comment on the pull request up to date. Needs pull-requests write
    default: "false"
  upload-sarif:
    description: Upload the findings to code scanning. Needs security-events write
    default: "false"
  category:
    description: Tells this run's comment and upload from those of other kcheck runs on one commit
    default: kcheck
  binary:
    description: A kcheck program to use, instead of the release that matches the Action
    default: ""
  token:
    description: The token for GitHub's API, and for fetching the base
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 if nothing fails, 1 for findings, 2 if kcheck could not do its job
    value: ${{ steps.check.outputs.exit-code }}
  errors:
    description: The number of errors
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings
    value: ${{ steps.check.outputs.warnings }}
  notes:
    description: The number of notes
    value: ${{ steps.check.outputs.notes }}
  waived:
    description: The number of waived findings
    value: ${{ steps.check.outputs.waived }}
  not-checked:
    description: The number of things that could not be checked
    value: ${{ steps.check.outputs.not-checked }}
  json-file:
    description: The path of the JSON report
    value: ${{ steps.check.outputs.json-file }}
  sarif-file:
    description: The path of the SARIF report
    value: ${{ steps.check.outputs.sarif-file }}
  markdown-file:
    description: The path of the Markdown report
    value: ${{ steps.check.outputs.markdown-file }}

runs:
  using: composite
  steps:
    - name: Find kcheck
      id: locate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" locate
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_TOKEN: ${{ inputs.token }}
        PUBLIC_API_URL: https://api.github.com
        PUBLIC_SERVER_URL: https://github.com

    - name: Restore an earlier build
      id: restore
      if: steps.locate.outputs.cache-key != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.locate.outputs.cache-key }}
        path: ${{ steps.locate.outputs.binary }}

    - name: Build kcheck
      if: steps.locate.outputs.cache-key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" build
      env:
        KCHECK: ${{ steps.locate.outputs.binary }}

    # Saved at once: a cache is not saved at the end of a job that has findings.
    - name: Save the build
      if: steps.locate.outputs.cache-key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.locate.outputs.cache-key }}
        path: ${{ steps.locate.outputs.binary }}

    - name: Find helm
      id: helm
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" helm
      env:
        HELM_RELEASES_URL: https://get.helm.sh
        INPUT_CHARTS: ${{ inputs.charts }}

    - name: Restore the charts
      id: charts
      if: steps.helm.outputs.cache-key != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.helm.outputs.cache-key }}
        restore-keys: ${{ steps.helm.outputs.cache-key }}
        path: ${{ steps.helm.outputs.cache }}

    - name: Check
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" check
      env:
        KCHECK: ${{ steps.locate.outputs.binary }}
        CHARTS_KEY: ${{ steps.helm.outputs.cache-key }}
        CHARTS_RESTORED: ${{ steps.charts.outputs.cache-matched-key }}
        HELM_FOLDER: ${{ steps.helm.outputs.folder }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_CATEGORY: ${{ inputs.category }}
        INPUT_CHARTS: ${{ inputs.charts }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FETCH_FROM: ${{ inputs.fetch-from }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}

    - name: Save the charts
      if: ${{ !cancelled() && steps.check.outputs.charts-key != '' }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.check.outputs.charts-key }}
        path: ${{ steps.helm.outputs.cache }}

    - name: Upload to code scanning
      if: ${{ !cancelled() && steps.check.outputs.upload-file != '' }}
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.check.outputs.upload-file }}
        checkout_path: ${{ steps.check.outputs.checkout }}
        category: ${{ inputs.category }}
        token: ${{ inputs.token }}
