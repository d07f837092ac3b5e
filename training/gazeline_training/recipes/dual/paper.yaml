# `train dual` as in Qadeer and Kim. They give no bins, clip length or loss weights; those are ours.
network:
  colour_px: [224, 224]
  depth_px: [224, 224]
  corrects_eye: false
  bins: 91
  reach_deg: 90
  feature_gain: 1
  dropout: 0.5
loss: {regression: squared, streams: 0, l2: 0.0001}
optimiser: adam
learning_rate: 0.0001
weight_decay: 0
warm_up_share: 0
decay_share: 0
batch: 8
epochs: 20
plateau_epochs: 10
steps: 1000000000
carried_state: 0
