# yaml-language-server: $schema=../../study.schema.json
name: fourier-features
track: ./track.ts
grid:
  lr: [0.003, 0.01, 0.03]
  epochs: 20
