# Its second stage: the LSTM alone learns from sequences of other people.
freeze_streams: true
clip_frames: 16
batch: 64
steps: 400
learning_rate: 0.0005
warm_up_share: 0.03
checkpoint_every: 100
split: {share: 0.1}
augment: {shake_px: 0.7}
