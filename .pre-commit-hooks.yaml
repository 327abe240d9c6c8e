- id: codemods-check
  name: codemods check
  description: Reject occurrences of old names.
  entry: codemods check
  language: python
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: codemods-apply
  name: codemods apply
  description: Rename each old name that occurs in the changed files, in the whole repository.
  entry: codemods apply --whole-names
  language: python
  require_serial: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
