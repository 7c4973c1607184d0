name: bugrank
description: Say what to read in a change, and fail the job on a risky one that nothing clears
branding:
  icon: shield
  color: orange

inputs:
  command:
    description: gate for a verdict, review to say what to read in the change, backports for the fixes that a branch lacks, or scan to rank the files
    default: gate
  policy:
    description: What blocks; changes for a risky change, or notes for one that undoes a fix. By default the config's, and otherwise changes
    default: ""
  comment:
    description: true keeps the result in one comment on the pull request; unless-quiet starts no comment where there is nothing to act on. Both need the permission to write to pull requests
    default: ""
  path:
    description: The checkout, or a folder inside it
    default: .
  base:
    description: What the review or the gate compares with. By default a pull request's target, else the branch that this one left, or the last release
    default: ""
  from:
    description: The branch that fixes come from, for backports and the gate. By default the repository's default branch
    default: ""
  top:
    description: How many of the riskiest changes can block, or how many rows a scan or backports lists
    default: ""
  advisory:
    description: true reports, but does not fail the job
    default: ""
  coverage:
    description: Coverage reports for the review or the gate, one on each line
    default: ""
  format:
    description: The format of the output file; one of sarif, html, markdown, json, csv, codequality and table
    default: ""
  output:
    description: A file for the report, in place of the log
    default: ""
  args:
    description: Further arguments, one on each line, such as --percentile=95
    default: ""

outputs:
  exit-code:
    description: 0 for done or passed, 1 for a failed gate, 2 for input that cannot be analysed, 3 for a fault
    value: ${{ steps.bugrank.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        # The job's later steps keep their own Python.
        update-environment: false

    - id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/bugrank-cache
        key: bugrank-${{ runner.os }}-${{ runner.arch }}-${{ github.sha }}
        restore-keys: bugrank-${{ runner.os }}-${{ runner.arch }}-

    - id: install
      name: Install bugrank
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PIP_CACHE_DIR: ${{ runner.temp }}/bugrank-cache/pip
      # -P keeps the checkout's own modules off Python's path.
      run: |
        # setup-python leaves this unset too, and its Python needs it in a container or on a self-hosted runner.
        libraries="${PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export LD_LIBRARY_PATH="$libraries"
        "$PYTHON" -P -m venv "$RUNNER_TEMP/bugrank-venv"
        python="$RUNNER_TEMP/bugrank-venv/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$RUNNER_TEMP/bugrank-venv/Scripts/python"; fi
        "$python" -P -m pip install --quiet --disable-pip-version-check --no-compile "$GITHUB_ACTION_PATH"
        printf '%s\n' "python=$python" "libraries=$libraries" >> "$GITHUB_OUTPUT"

    - id: bugrank
      name: Run bugrank
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        BUGRANK_CACHE_DIR: ${{ runner.temp }}/bugrank-cache/data
        COMMAND: ${{ inputs.command }}
        POLICY: ${{ inputs.policy }}
        COMMENT: ${{ inputs.comment }}
        REPO: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        TARGET: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
        ENTRY_AHEAD: ${{ github.event.merge_group.base_sha }}
        EVENT: ${{ github.event_name }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        FROM: ${{ inputs.from }}
        TOP: ${{ inputs.top }}
        ADVISORY: ${{ inputs.advisory }}
        COVERAGE: ${{ inputs.coverage }}
        FORMAT: ${{ inputs.format }}
        OUTPUT: ${{ inputs.output }}
        ARGS: ${{ inputs.args }}
      run: |
        refuse() { echo "::error::$1"; echo "exit-code=2" >> "$GITHUB_OUTPUT"; exit 2; }
        args=("$COMMAND")
        # Each line of $2 that is not empty becomes one argument, after the prefix $1.
        add() { while read -r line; do if [ -n "$line" ]; then args+=("$1$line"); fi; done <<< "$2"; }
        report="$RUNNER_TEMP/bugrank-report.md"
        : > "$report"
        case "$COMMENT" in
          true | True | TRUE | unless-quiet | false | False | FALSE | "") ;;
          *) refuse "The input comment must be true, unless-quiet or false." ;;
        esac
        if [ "$COMMAND" != scan ]; then add --from= "$FROM"; fi
        if [ "$COMMAND" = gate ] || [ "$COMMAND" = review ]; then
          # A merge queue's group also holds the entries ahead of it, and each of those has a run of its own.
          add --base= "${BASE:-${ENTRY_AHEAD:-${TARGET:+origin/${TARGET#refs/heads/}}}}"
          add --coverage= "$COVERAGE"
        fi
        case "$COMMAND" in
          gate)
            add --policy= "$POLICY"
            case "$ADVISORY" in
              true | True | TRUE) args+=(--advisory) ;;
              false | False | FALSE) args+=(--no-advisory) ;;
              "") ;;
              *) refuse "The input advisory must be true or false." ;;
            esac ;;
          review) if [ -n "$TOP" ]; then refuse "A review has no top. Put --budget=LINES in args."; fi ;;
          scan | backports) ;;
          *) refuse "The input command must be gate, review, backports or scan." ;;
        esac
        add --top= "$TOP"
        add --format= "$FORMAT"
        add --output= "$OUTPUT"
        add "" "$ARGS"
        if [ -n "$LIBRARIES" ]; then export LD_LIBRARY_PATH="$LIBRARIES"; fi
        # In a container another user owns the checkout, and git forgets that actions/checkout trusted it.
        config="$RUNNER_TEMP/bugrank-gitconfig"
        : > "$config"
        git config --file "$config" include.path "${GIT_CONFIG_GLOBAL:-$HOME/.gitconfig}"
        git config --file "$config" --add safe.directory "$GITHUB_WORKSPACE"
        folder=$(cd -- "$REPO" 2> /dev/null && pwd -P) || folder=""
        while [[ $folder == "$GITHUB_WORKSPACE"/* ]]; do
          git config --file "$config" --add safe.directory "$folder"
          folder=${folder%/*}
        done
        export GIT_CONFIG_GLOBAL="$config"
        # Under this event, actions/checkout takes the default branch unless it is told otherwise.
        if [ "${EVENT:-$GITHUB_EVENT_NAME}" = pull_request_target ] && [[ $COMMAND == gate || $COMMAND == review ]]; then
          if ! git -C "$REPO" merge-base --is-ancestor "$PULL_REQUEST_HEAD" HEAD 2> /dev/null; then
            refuse "The checkout does not hold the pull request's head, so nothing of it would be judged. For actions/checkout, set ref to github.event.pull_request.head.sha, and \`fetch-depth: 0\`."
          fi
        fi
        code=0
        "$PYTHON" -P -m bugrank "${args[@]}" -- "$REPO" || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        # bugrank has written its Markdown into this step's own summary, which the next step cannot find.
        cp "$GITHUB_STEP_SUMMARY" "$report" 2> /dev/null || true
        exit "$code"

    - id: comment
      name: Keep one comment up to date
      if: ${{ !cancelled() && (inputs.comment == 'true' || inputs.comment == 'unless-quiet') && github.event.pull_request && steps.bugrank.outputs.exit-code != '' }}
      uses: actions/github-script@v8
      env:
        REPORT: ${{ runner.temp }}/bugrank-report.md
        COMMAND: ${{ inputs.command }}
        COMMENT: ${{ inputs.comment }}
        REPO: ${{ inputs.path }}
      with:
        script: |
          const { REPORT, COMMAND, COMMENT, REPO } = process.env;
          const marker = `<!-- bugrank ${Buffer.from(`${COMMAND} ${REPO}`).toString("hex")} -->`;
          // An old result must not stand for a commit that could not be judged.
          let report = require("fs").readFileSync(REPORT, "utf8") || "bugrank could not judge this commit. The job's log says why.";
          // A quiet report is one line. It still replaces an earlier comment, which would be out of date.
          const isLeftOut = COMMENT === "unless-quiet" && /^\*\*bugrank .*\n?$/.test(report);
          const room = 65000;
          if (report.length > room) {
            report = `${report.slice(0, report.lastIndexOf("\n", room))}\n\n_Cut short: the job summary has the rest._`;
          }
          const body = `${marker}\n${report}`;
          const pull = { ...context.repo, issue_number: context.issue.number };
          try {
            const comments = await github.paginate(github.rest.issues.listComments, { ...pull, per_page: 100 });
            const own = comments.find((comment) => comment.user?.type === "Bot" && comment.body?.startsWith(marker));
            if (own) await github.rest.issues.updateComment({ ...context.repo, comment_id: own.id, body });
            else if (!isLeftOut) await github.rest.issues.createComment({ ...pull, body });
          } catch (error) {
            // A comment must not change the verdict.
            const cause = error.status === 403 ? "A fork's token cannot write one, and any other needs `pull-requests: write`" : error.message;
            core.notice(`bugrank wrote no comment, so its result is in the job summary. ${cause}.`);
          }

    # A fork's pull request can read the default branch's cache, so a tracker's issues must stay out of it.
    - id: tidy
      name: Keep only what the repository itself holds
      if: always() && steps.install.outcome == 'success'
      shell: bash
      run: rm -rf "$RUNNER_TEMP"/bugrank-cache/data/{issues,results,clones}

    # actions/cache alone would save nothing after a failed gate.
    - if: always() && steps.tidy.outcome == 'success' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/bugrank-cache
        key: ${{ steps.restore.outputs.cache-primary-key }}
