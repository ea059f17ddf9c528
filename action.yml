name: trisect
description: Checks Triton kernels at every stage of their compilation, or a Triton upgrade, with no GPU

inputs:
  command:
    description: A bash script that launches the kernels. It runs under `trisect capture`.
  cases:
    description: A folder of cases to judge. With `command`, its launches are added to this folder.
  triton:
    description: A release, or a Python that has Triton, with which to compile each case again.
  against:
    description: The release or Python from which you upgrade. Only what gets worse then fails.
  target:
    description: The GPU to compile for, such as sm_90.
  allow-unjudged:
    description: With `true`, a case that trisect can't judge doesn't fail the step.
    default: "false"
  capture-flags:
    description: More flags for `trisect capture`, such as `--first-config`.
  diff-flags:
    description: More flags for `trisect diff`, such as `--bits`.
  working-directory:
    description: Where the command runs, and where relative paths start.
    default: .
  wheel:
    description: >-
      The path or URL of trisect's wheel, or `source` to build it. By default it is the wheel of
      this action's own release.

outputs:
  result:
    description: One of `passed`, `failed`, `unjudged` and `error`.
    value: ${{ steps.check.outputs.result }}
  counts:
    description: A JSON object, with the number of cases for each verdict or class of change.
    value: ${{ steps.check.outputs.counts }}
  cases:
    description: The folder of the cases.
    value: ${{ steps.check.outputs.cases }}
  reports:
    description: A folder with report.json, report.html and junit.xml.
    value: ${{ steps.check.outputs.reports }}

# Inputs reach the scripts only as variables, so that no text of theirs is taken for code.
runs:
  using: composite
  steps:
    - name: Install trisect
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_WHEEL: ${{ inputs.wheel }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: python3 -B "$GITHUB_ACTION_PATH/action/install.py"
    - name: Check the kernels
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CASES: ${{ inputs.cases }}
        INPUT_TRITON: ${{ inputs.triton }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_ALLOW_UNJUDGED: ${{ inputs.allow-unjudged }}
        INPUT_CAPTURE_FLAGS: ${{ inputs.capture-flags }}
        INPUT_DIFF_FLAGS: ${{ inputs.diff-flags }}
      run: python3 -B "$GITHUB_ACTION_PATH/action/check.py"
