# `train eye` from the shipped weights, for videos or photographs of your own people and camera, with no labels.
pretrained: shipped
steps: 600
batch: 64
learning_rate: 0.0002
warm_up_share: 0.05
checkpoint_every: 200
# The shipped model's uncertainty is true on real faces, so its labels are as wrong as it says.
teacher: {error_share: 0.9}
loss: {each_reading: 0.5, within_person: 0.4, openness: 0.1}
augment: {untouched: 0.35}
