# The shipped eye model's last stage: renders and unlabelled portraits, from a model that has seen only renders.
steps: 3600
batch: 96
learning_rate: 0.0003
warm_up_share: 0.02
decay_share: 0.6
checkpoint_every: 500
split: {share: 0.02}
teacher: {portraits: true}
augment: {untouched: 0.35, noise_levels: 9, dimmest_gain: 0.25, compression: 0.7, least_eye_spacing_px: 30}
loss: {each_reading: 0.5, within_person: 0.4, openness: 0.1}
