defaults:
  - _self_
  - learner: auto
  - stream: motifs
  - cluster: local
  - experiment: null

noise: 0            # the share of training labels to corrupt, 0 to 1
noise_kind: null    # balanced for two classes, else uniform; or features
chunk_size: null    # the stream's own
ensemble_size: null # the learner's own
window_size: null   # examples for each row of metrics; the stream's own chunk size
warmup: null        # leading examples left out of a run's means; chunk_size
label_delay: 0      # examples before a label arrives, or `chunk`
seed: 0
out: outputs/results
report: true        # write OUT/report when the sweep ends
save_model: false   # keep each final model in OUT/models
data_dir: null      # where named data sets are kept; the user's cache
run_timeout: null   # seconds for each run, without compiling
fail_fast: false    # stop at the first run that fails

grids: null         # in an experiment: several sweeps, where the full product is not wanted
