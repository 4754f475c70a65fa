# @package _global_
# Neighbourhood bagging paper: six ensembles, two factors
out: outputs/bagging_pairs
hydra:
  sweeper:
    params:
      stream: difficulty
      stream.scenario: pairs
      learner: ob,oob,uob,noob,nuob,hnob
      warmup: 0
