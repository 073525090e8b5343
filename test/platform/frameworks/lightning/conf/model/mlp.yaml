_target_: src.regressor.Regressor
width: 16
activation: identity
optimizer:
  _target_: torch.optim.Adam
  _partial_: true
  lr: 1e-2
