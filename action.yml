name: codemods
description: Reject occurrences of old names in a Python, C++ or CMake repository.
inputs:
  rules:
    description: A rule file or a pack. Defaults to the repository's own rules.
    default: ""
  since:
    description: Report only lines added after the merge base with this revision. Needs a checkout with fetch-depth 0.
    default: ""
  working-directory:
    description: Run in this directory, and check only the files under it.
    default: .
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        DIRECTORY: ${{ inputs.working-directory }}
        RULES: ${{ inputs.rules }}
        SINCE: ${{ inputs.since }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/codemods"
        PATH="$RUNNER_TEMP/codemods/bin:$RUNNER_TEMP/codemods/Scripts:$PATH"
        python -m pip install --quiet "$GITHUB_ACTION_PATH"
        codemods -C "$DIRECTORY" check --format github ${RULES:+"--rules=$RULES"} ${SINCE:+"--since=$SINCE"} .
