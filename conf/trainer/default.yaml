max_epochs: 12
patience: 4 # epochs without a lower validation loss before stopping
batch_size: 128
accelerator: auto # the GPU if there is one; or cpu, or cuda
precision: auto # bf16 where the hardware is fast at it; or 32, or bf16
skip_easy_rows: true # show a row less often once the network has learnt it; false shows all each epoch
