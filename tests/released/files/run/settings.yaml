format_version: 1
data:
- /home/user/eyes
repeats: []
pretrained: ''
licence: CC0-1.0
about_data: ''
steps: 3
batch: 4
optimiser: muon
learning_rate: 0.001
weight_decay: 0.1
warm_up_share: 0.02
decay_share: 0.7
seed: 3
split:
  kind: hold-out
  share: 0.5
  subjects: []
  folds: 5
  fold: 0
device: cpu
processes: 1
mixed_precision: true
cache: ''
gpu_cache_share: 0.5
checkpoint_every: 500
network:
  encoder:
    kind: compact
    widths:
    - 2
    - 2
    - 2
    - 2
    depths:
    - 0
    - 0
    - 0
    - 0
    outputs: 4
  context:
    kind: compact
    widths:
    - 2
    - 2
    - 2
    - 2
    depths:
    - 0
    - 0
    - 0
    - 0
    outputs: 4
  hidden: 8
  features: 8
  opinions: true
augment:
  strength: 0.5
  jitter_px: 1.2
  vertical_jitter_px: 1.8
  lid_ride_mm: 0.7
  mesh_rise_mm: 1.0
  misplaced_eye: 0.03
  gamma: 0.9
  random_filter: 0.3
  hair: 0.15
  uneven_light: 0.6
  mottling: 0.3
  glare: 0.4
  occluder: 0.15
  covered_eye: 0.04
  covered_eyes: 0.01
  sunglasses: 0.015
  camera: 0.9
  blur_px: 1.4
  distant: 0.65
  least_eye_spacing_px: 35.0
  exposure: 0.5
  dimmest_gain: 0.35
  noise: 0.7
  noise_levels: 6.0
  sharpening: 0.3
  compression: 0.4
  picture_edge: 0.35
loss:
  each_reading: 1.0
  within_person: 0.2
  expected_error: 0.03
  openness: 0.15
  head: 0.25
  marks: 0.1
  mark_maps: 0.1
