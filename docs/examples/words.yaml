night:
  repo: /tmp/words
  prepare: [go, test, -trimpath]   # fetches the dependency, and fills the build cache
  evaluator: {command: [sh, score.sh], goal: lower, min_gain: 5%}
