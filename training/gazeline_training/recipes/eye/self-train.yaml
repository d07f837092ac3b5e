# A round of the shipped eye model's last stage: renders and unlabelled portraits, from a model that knows only renders.
steps: 2400
batch: 96
learning_rate: 0.0003
warm_up_share: 0.02
decay_share: 0.6
checkpoint_every: 500
split: {share: 0.02}
teacher: {portraits: true}
loss: {each_reading: 0.5, within_person: 0.4, openness: 0.1}
augment:
  untouched: 0.35
  # Cheap webcams in dim rooms.
  distant: 0.85
  least_eye_spacing_px: 30
  exposure: 0.7
  dimmest_gain: 0.25
  noise: 0.85
  noise_levels: 9
  compression: 0.8
  # Photographs bring their own hair, glare and skin.
  random_filter: 0.1
  hair: 0.05
  glare: 0.12
  occluder: 0.05
  mottling: 0.1
  picture_edge: 0.2
