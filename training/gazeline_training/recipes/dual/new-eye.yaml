# With --pretrained and --set eye=RUN: put a refined eye network into a dual model, and let the LSTM get used to it.
freeze_streams: true
clip_frames: 12
batch: 8
steps: 120
learning_rate: 0.0001
warm_up_share: 0.1
split: {share: 0.1}
augment: {shake_px: 0.7}
