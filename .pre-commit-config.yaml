repos:
  - repo: local
    hooks:
      - id: codemods-check
        name: codemods check
        entry: codemods check
        language: system
        require_serial: true
        stages: [pre-commit, pre-merge-commit, pre-push, manual]
