max_epochs: 12
patience: 6 # epochs without a lower validation loss before stopping; the loss is noisy until the rate decays
batch_size: 128
accelerator: auto # the GPU if there is one; or cpu, or cuda
precision: auto # bf16 where the hardware is fast at it; or 32, or bf16
skip_easy_rows: true # show a row less often once the network has learnt it; false shows all each epoch
