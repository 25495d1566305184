optimizer: muon # or adamw, which needs about three times as many epochs
max_epochs: 4
patience: 6 # epochs without a lower validation loss before stopping; the loss is noisy until the rate decays
batch_size: auto # a fiftieth of the rows, kept between 8 and 128; or a number
accelerator: auto # the GPU if there is one; or cpu, or cuda
precision: auto # bf16 where the hardware is fast at it; or 32, or bf16
