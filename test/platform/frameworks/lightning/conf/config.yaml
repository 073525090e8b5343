defaults:
  - model: mlp
  - trainer: default
  - logger: null
  - _self_

batch_size: 32
