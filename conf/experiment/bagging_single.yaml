# @package _global_
# Neighbourhood bagging paper: six ensembles, one difficulty factor
out: outputs/bagging_single
hydra:
  sweeper:
    params:
      stream: difficulty
      stream.scenario: single
      learner: ob,oob,uob,noob,nuob,hnob
      warmup: 0
