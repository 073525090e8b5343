# yaml-language-server: $schema=../../study.schema.json
name: digits-python
python: train.py:run
metric: test_accuracy
select_on: val_accuracy
grid:
  lr: [3e-3, 1e-2, 3e-2]
  epochs: 15
systems:
  baseline: { grid: { smoothing: 0.0 } }
  idea: { grid: { smoothing: 0.1 } }
signature:
  # Label smoothing claims to work by curbing overconfidence.
  - { metric: confidence, expect: lower }
