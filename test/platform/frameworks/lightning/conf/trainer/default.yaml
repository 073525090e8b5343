_target_: lightning.pytorch.Trainer
default_root_dir: ${hydra:runtime.output_dir}
max_epochs: 5
accelerator: cpu
log_every_n_steps: 4
