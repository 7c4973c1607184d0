- id: bugrank-review
  name: bugrank review
  description: Say how likely the staged change is to hold a bug, and what to read in it
  entry: bugrank review --staged --quiet
  language: python
  stages: [pre-commit]
  pass_filenames: false
  # A change that only deletes files gives pre-commit no file to match.
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: bugrank-notes
  name: bugrank notes
  description: Stop a commit that undoes an earlier fix, and has no sign-off
  entry: bugrank gate --staged --policy=notes --quiet
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"

- id: bugrank-gate
  name: bugrank gate
  description: Stop the push of a branch that is riskier than most changes here, and has no sign-off
  entry: bugrank gate --pushed --quiet
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
