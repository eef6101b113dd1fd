# GitLab CI: four shards, then one diagnosis in the log and as an HTML page linked from the merge request.
# It expects faultline's package in the repository as tools/faultline.deb, built on the same Debian.
stages: [test, diagnose]

default:
  image: debian:12 # or your own, with the project's build tools
  before_script:
    - apt-get update && apt-get install -y ./tools/faultline.deb

variables:
  GIT_DEPTH: "0" # the ranking uses the history

shard:
  stage: test
  parallel: 4
  script:
    - faultline run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" -o "shards/$CI_NODE_INDEX"
  artifacts:
    paths: [shards]
    expire_in: 1 day

diagnose:
  stage: diagnose
  needs: [shard]
  script:
    - faultline merge shards --source . --check || status=$?
    - faultline report --source . -o faultline.html
    - exit "${status:-0}"
  artifacts:
    when: always
    expose_as: Probable bugs
    paths: [faultline.html]
