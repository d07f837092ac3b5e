# `train eye` from the shipped weights, for a few thousand real pictures.
pretrained: shipped
steps: 400
batch: 40
learning_rate: 0.001
warm_up_share: 0.05
augment: {strength: 0.5}
