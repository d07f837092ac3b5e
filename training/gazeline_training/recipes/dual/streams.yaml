# The shipped dual model's first stage, on a GPU: everything learns from stills of many people.
clip_frames: 1
carried_state: 0
batch: 512
steps: 2500
learning_rate: 0.0015
weight_decay: 0.1
warm_up_share: 0.025
cuda_graphs: true
checkpoint_every: 600
split: {share: 0.02}
