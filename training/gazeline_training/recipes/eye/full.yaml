# The shipped eye model's main run, on a GPU: about 135,000 rendered eye regions, from a Cross-Encoder.
steps: 4200
batch: 1024
learning_rate: 0.004
weight_decay: 0.8
checkpoint_every: 1000
split: {share: 0.005}
augment: {strength: 1.15}
