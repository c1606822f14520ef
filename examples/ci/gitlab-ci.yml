# Add to .gitlab-ci.yml, and set the CI/CD variable WHYSLOWER_REPOSITORY to the git address of
# whyslower's source. The merge request shows each slower benchmark as a failed test.
benchmarks:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - apt-get update && apt-get install -y ca-certificates g++ git make
    - git clone --depth 1 "$WHYSLOWER_REPOSITORY" /tmp/whyslower
    - make -C /tmp/whyslower install PREFIX=/usr/local
  script:
    - >
      whyslower suite "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD --fail-if slower
      --export-junit benchmarks.xml --export-html benchmarks.html
  artifacts:
    when: always
    expose_as: Benchmarks
    paths:
      - benchmarks.html
    reports:
      junit: benchmarks.xml
