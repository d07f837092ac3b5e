# `train cross-encoder` as in Sun, Zeng, Shan and Chen (2021). Choose `steps` for 200 epochs of your data.
network:
  encoder: {kind: resnet18, outputs: 512}
  gaze_features: 15
  eye_features: 32
  equalise: true
decoder: {width: 32, growth: 32, layers: 2}
augment: {strength: 0}
optimiser: adam
learning_rate: 0.0001
weight_decay: 0
warm_up_share: 0
decay_share: 0
