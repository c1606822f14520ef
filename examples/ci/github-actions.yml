# Save as .github/workflows/benchmarks.yml, and set the repository variable WHYSLOWER_REPOSITORY
# to the git address of whyslower's source.
name: Benchmarks

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      # HEAD is the pull request merged into its base, which is therefore HEAD^1.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Install whyslower
        env:
          SOURCE: ${{ vars.WHYSLOWER_REPOSITORY }}
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/whyslower"
          make -C "$RUNNER_TEMP/whyslower" install PREFIX="$HOME/.local"
          echo "$HOME/.local/bin" >>"$GITHUB_PATH"

      - name: Compare with the base
        run: >
          whyslower suite HEAD^1 HEAD --fail-if slower
          --export-markdown benchmarks.md --export-html benchmarks.html

      - name: Summarise
        if: always() && hashFiles('benchmarks.md') != ''
        run: cat benchmarks.md >>"$GITHUB_STEP_SUMMARY"

      # A pull request from a fork has no token that may comment; it still gets the summary.
      - name: Comment
        if: >-
          always() && hashFiles('benchmarks.md') != '' &&
          github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file benchmarks.md --edit-last --create-if-none

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: benchmarks
          path: benchmarks.html
